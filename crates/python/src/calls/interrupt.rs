//! Raises an exception in another thread. Between the check and the sending no bytecode runs, so
//! that thread stands still.

use pyo3::ffi;
use pyo3::prelude::*;

use crate::interpreter::package::{self, Helper};

/// Has `thread` raise `Aborted` at its next bytecode.
pub fn send(py: Python<'_>, thread: u64) -> PyResult<()> {
    let class = package::get(py, Helper::ABORTED);
    // SAFETY: the GIL is held; an unknown identifier is ignored.
    unsafe { ffi::PyThreadState_SetAsyncExc(thread as _, class.as_ptr()) };
    Ok(())
}

/// Raises an exception that another thread has sent to this one. Any bytecode does that.
pub fn receive(py: Python<'_>) -> PyResult<()> {
    package::call(py, Helper::DO_NOTHING, ()).map(drop)
}

/// Whether an exception would now do lasting harm.
pub fn must_wait(py: Python<'_>, thread: u64) -> PyResult<bool> {
    let threading = py.import("threading")?;
    let start = threading.getattr("Thread")?.getattr("start")?.getattr_opt("__code__")?;
    let frames = py.import("sys")?.call_method0("_current_frames")?;
    let mut frame = frames.call_method1("get", (thread,))?;
    while !frame.is_none() {
        let code = frame.getattr("f_code")?;
        // Before Python 3.12 a new thread has its parent's identifier until it runs. It would get
        // the exception, and the parent would wait for it for ever.
        if start.as_ref().is_some_and(|start| code.is(start))
            && threading.getattr("_limbo")?.is_truthy()?
        {
            return Ok(true);
        }
        // A package with native modules, such as NumPy, cannot be imported a second time.
        if code.getattr("co_name")?.eq("<module>")?
            && frame.getattr("f_globals")?.call_method1("get", ("__package__",))?.is_truthy()?
        {
            return Ok(true);
        }
        frame = frame.getattr("f_back")?;
    }
    Ok(false)
}
