//! A flush that cannot keep the process from ending.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use crate::interpreter::access::attach;
use crate::interpreter::package::{self, Helper};

/// Native code may keep the GIL, and a pipe may be full.
pub const TIMEOUT: Duration = Duration::from_secs(1);

/// Waits for the flush, which then keeps the GIL for `then_hold`.
pub fn flush_files(then_hold: Duration) {
    let (done, flushed) = mpsc::channel::<()>();
    let _ = thread::Builder::new().spawn(move || {
        attach(|py| {
            let _ = package::call(py, Helper::FLUSH_FILES, ());
            drop(done);
            thread::sleep(then_hold);
        });
    });
    let _ = flushed.recv_timeout(TIMEOUT);
}
