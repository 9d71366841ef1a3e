//! Calls between JavaScript's threads and Python's. `docs/architecture.md` has the rules.

mod callback;
pub mod executor;
pub mod job;
pub mod number;
mod patience;
pub mod request;
pub mod run;
mod task;

use pyo3::prelude::*;

use crate::javascript::JsThread;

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

/// Gives the package its native parts.
pub fn add_to(native: &Bound<'_, PyModule>) -> PyResult<()> {
    native.add_function(wrap_pyfunction!(callback::call_now, native)?)?;
    native.add_function(wrap_pyfunction!(callback::call_and_wait, native)?)?;
    native.add_function(wrap_pyfunction!(callback::call_later, native)?)?;
    native.add_class::<patience::Patience>()?;
    native.add_class::<task::Task>()
}
