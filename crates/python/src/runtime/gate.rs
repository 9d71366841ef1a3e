//! The only way into the interpreter. It closes for good before the interpreter ends.
//!
//! Python kills or hangs a thread that wants the GIL during finalisation, and crashes one that
//! wants it afterwards. So everything that may take the GIL, foreign deleters included, holds a
//! [`Pass`], and finalisation only starts once there are none.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{ffi::c_ulong, ptr::null_mut, thread};

use pyo3::ffi;
use pyo3::prelude::*;

const CLOSED: usize = 1 << (usize::BITS - 1);

/// The number of passes, and the [`CLOSED`] bit.
static STATE: AtomicUsize = AtomicUsize::new(0);

/// The Python identifiers of the [`Resident`] threads.
static RESIDENTS: Mutex<Vec<c_ulong>> = Mutex::new(Vec::new());

/// The interpreter stays alive while this does.
pub struct Pass(());

impl Pass {
    pub fn take() -> Option<Self> {
        let pass = (STATE.fetch_add(1, SeqCst), Self(()));
        (pass.0 & CLOSED == 0).then_some(pass.1)
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        STATE.fetch_sub(1, SeqCst);
    }
}

struct Gil(ffi::PyGILState_STATE);

impl Drop for Gil {
    fn drop(&mut self) {
        // SAFETY: it pairs with the call that made the value, on the same thread.
        unsafe { ffi::PyGILState_Release(self.0) };
    }
}

/// Runs `work` with the GIL, whether or not the gate is open. The interpreter must be alive.
pub(super) fn with_gil<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    // SAFETY: the interpreter is alive.
    let _gil = Gil(unsafe { ffi::PyGILState_Ensure() });
    // PyO3 would assume that a thread which it attached further up the stack still holds the GIL.
    // That is wrong inside a deleter that PyTorch calls, which is why Python was asked first.
    // SAFETY: as above.
    unsafe { Python::attach_unchecked(work) }
}

/// Runs `work` with the GIL, unless Python has shut down.
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    Pass::take().map(|_pass| with_gil(work))
}

/// Returns whether it was this call that closed the gate.
pub(super) fn close() -> bool {
    STATE.fetch_or(CLOSED, SeqCst) & CLOSED == 0
}

/// Raises `SystemExit` in the calls that other threads are making, and returns whether they all
/// came back in time. The gate must be closed.
pub(super) fn drain(patience: Duration) -> bool {
    let is_empty = || STATE.load(SeqCst) == CLOSED;
    if !is_empty() {
        with_gil(|py| {
            let own = identifier(py);
            for other in residents().clone().into_iter().filter(|&other| other != own) {
                // SAFETY: the GIL is held; an unknown identifier is ignored.
                unsafe { ffi::PyThreadState_SetAsyncExc(other as _, ffi::PyExc_SystemExit) };
            }
        });
    }
    let deadline = Instant::now() + patience;
    while !is_empty() && Instant::now() < deadline {
        thread::sleep(Duration::from_millis(1));
    }
    is_empty()
}

fn residents() -> std::sync::MutexGuard<'static, Vec<c_ulong>> {
    RESIDENTS.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
}

fn identifier(py: Python<'_>) -> c_ulong {
    let identifier = || py.import("_thread")?.call_method0("get_ident")?.extract();
    identifier().unwrap_or(0)
}

/// Keeps this thread's Python state between calls, so that its thread-local data lasts.
pub struct Resident {
    identifier: c_ulong,
    /// Keeps the value on its thread.
    _local: *mut (),
}

impl Resident {
    pub fn join() -> Option<Self> {
        attach(|py| {
            // SAFETY: the GIL is held, so this only counts one more use of the thread's state.
            unsafe { ffi::PyGILState_Ensure() };
            let identifier = identifier(py);
            residents().push(identifier);
            Self { identifier, _local: null_mut() }
        })
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        residents().retain(|&other| other != self.identifier);
        // SAFETY: it ends the use that `join` counted, with the GIL held as it was then.
        attach(|_| unsafe { ffi::PyGILState_Release(ffi::PyGILState_STATE::PyGILState_LOCKED) });
    }
}
