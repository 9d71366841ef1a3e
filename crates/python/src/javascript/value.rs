//! A JavaScript object inside Python.

use std::cell::Cell;
use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

use super::Kept;

thread_local! {
    static IS_DEFERRING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, during which this thread's own functions are queued and not called.
#[inline]
pub fn deferring_callbacks(work: impl FnOnce()) {
    let before = IS_DEFERRING.replace(true);
    work();
    IS_DEFERRING.set(before);
}

/// A JavaScript object, for Python to hold.
#[pyclass(frozen, module = "strided")]
pub struct JsValue(pub Arc<Kept>);

#[pymethods]
impl JsValue {
    /// Whether this is the object's thread.
    fn is_here(&self) -> bool {
        self.0.thread.env_if_here().is_some()
    }

    /// An exception may carry one, and must still pickle. It comes back as `None`.
    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyAny>, Bound<'py, PyTuple>) {
        (py.None().bind(py).get_type().into_any(), PyTuple::empty(py))
    }
}

impl JsValue {
    /// Whether this is the object's thread, and JavaScript may run now.
    pub fn can_call(&self) -> bool {
        self.is_here() && !IS_DEFERRING.get()
    }
}
