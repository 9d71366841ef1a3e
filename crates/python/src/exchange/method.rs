//! Quick calls of a Python object's methods.

use std::ptr::null_mut;

use pyo3::prelude::*;
use pyo3::types::PyString;

use crate::interpreter::symbols;

/// Calls a method that takes no arguments, without binding it.
pub fn call_method<'py>(
    object: &Bound<'py, PyAny>,
    name: &Bound<'py, PyString>,
) -> PyResult<Bound<'py, PyAny>> {
    // SAFETY: the GIL is held, and the one argument is the object.
    unsafe {
        let result = (symbols().vectorcall_method)(name.as_ptr(), &object.as_ptr(), 1, null_mut());
        Bound::from_owned_ptr_or_err(name.py(), result)
    }
}
