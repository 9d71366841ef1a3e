//! Calls between JavaScript's threads and Python's. `docs/architecture.md` has the rules.

mod callback;
pub mod executor;
mod interrupt;
pub mod job;
mod js_thread;
mod kept;
mod patience;
pub mod request;
mod task;

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use self::callback::{JsValue, deferring_callbacks};
pub use self::js_thread::JsThread;
pub use self::kept::Kept;

/// A number that no other call in the process gets.
pub fn unique_number() -> i64 {
    static NEXT: AtomicI64 = AtomicI64::new(0);
    NEXT.fetch_add(1, Relaxed)
}

/// Ends what this JavaScript thread has to do with others.
pub fn leave(is_main_thread: bool) {
    JsThread::close_current();
    request::forget_all();
    // At the process's exit, calls get `SystemExit` instead.
    if !is_main_thread {
        job::abort_all();
    }
    executor::close_all();
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
