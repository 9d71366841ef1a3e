//! An asynchronous call as `_strided/loop.py` sees it.

use std::mem;
use std::sync::Arc;

use pyo3::prelude::*;

use super::job::{Job, Target};
use crate::lock::lock;
use crate::values::{Output, from_python};

#[pyclass(frozen, module = "strided")]
pub struct Task(pub(super) Arc<Job>);

impl Task {
    fn end(&self, outcome: PyResult<Bound<'_, PyAny>>) {
        let target = mem::take(&mut *lock(&self.0.target));
        drop(target);
        self.0.end(from_python::run(|_| match self.0.is_aborted() {
            true => Ok(Output::Missing),
            false => from_python::value(outcome?),
        }));
    }
}

#[pymethods]
impl Task {
    /// Returns whether the coroutine is still wanted. If so, an abort will call `cancel`.
    fn start(&self, cancel: Py<PyAny>) -> bool {
        *lock(&self.0.target) = Target::Task(cancel);
        !self.0.is_aborted()
    }

    fn resolve(&self, value: Bound<'_, PyAny>) {
        self.end(Ok(value));
    }

    fn reject(&self, error: Bound<'_, PyAny>) {
        self.end(Err(PyErr::from_value(error)));
    }
}
