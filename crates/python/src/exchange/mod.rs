//! Tensors in both directions.

mod capsule;
pub mod entry;
pub mod guard;
pub mod import;
pub mod lent;
mod numpy;
pub mod table;

use std::mem::MaybeUninit;

use pyo3::prelude::*;

use crate::runtime::{Buffer, helpers, symbols};

/// `PyBUF_RECORDS_RO`: any strides and format, but no indirection.
const STRIDED_READ_ONLY: i32 = 0x1c;

/// The exception that becomes `ERR_PROTOCOL`.
#[cold]
fn refusal(py: Python<'_>, message: String) -> PyErr {
    helpers(py).call_method1("Refusal", (message,)).map_or_else(|error| error, PyErr::from_value)
}

/// The address of element zero of a `memoryview`, valid while that is.
#[pyfunction]
fn address_of(memory: &Bound<'_, PyAny>) -> PyResult<usize> {
    let mut buffer = MaybeUninit::<Buffer>::uninit();
    let buffer = buffer.as_mut_ptr();
    // SAFETY: the GIL is held, and the struct is only read and released once it has been filled.
    unsafe {
        if (symbols().get_buffer)(memory.as_ptr(), buffer, STRIDED_READ_ONLY) != 0 {
            return Err(PyErr::fetch(memory.py()));
        }
        let address = (*buffer).address as usize;
        (symbols().release_buffer)(buffer);
        Ok(address)
    }
}

/// Gives the helper module its native parts.
pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(address_of, module)?)?;
    module.add_class::<lent::View>()
}
