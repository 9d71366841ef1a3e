//! Tensors in both directions.

mod capsule;
mod dlpack_method;
pub mod held;
pub mod import;
pub mod loan;
pub mod numpy;
pub mod table;
mod torch;
mod torch_storage;
pub mod view;

use std::mem::MaybeUninit;
use std::ptr::null_mut;

use pyo3::prelude::*;
use pyo3::types::{PyString, PyTuple};
use strided_core::Code;
use strided_core::dlpack::DLDevice;

use crate::runtime::{Buffer, helpers, symbols};

/// `PyBUF_RECORDS_RO`: any strides and format, but no indirection.
const STRIDED_READ_ONLY: i32 = 0x1c;

/// The exception that becomes `ERR_PROTOCOL`.
#[cold]
fn refusal(py: Python<'_>, message: String) -> PyErr {
    crate::values::refusal(py, Code::Protocol, message)
}

/// Raises if the object's memory is not the whole truth about its values.
#[cold]
fn check(object: &Bound<'_, PyAny>) -> PyResult<()> {
    helpers(object.py()).call_method1("check", (object,)).map(drop)
}

/// Calls a method without binding it or building a dict. `arguments` starts with the object, and
/// ends with the values of `keywords`.
fn call_method<'py, const N: usize>(
    name: &Bound<'py, PyString>,
    arguments: [&Bound<'py, PyAny>; N],
    keywords: Option<&Bound<'py, PyTuple>>,
) -> PyResult<Bound<'py, PyAny>> {
    let pointers = arguments.map(Bound::as_ptr);
    let keywords = keywords.map_or(null_mut(), Bound::as_ptr);
    // SAFETY: the GIL is held, and every argument after the object has one name in `keywords`.
    unsafe {
        let result = (symbols().vectorcall_method)(name.as_ptr(), pointers.as_ptr(), 1, keywords);
        Bound::from_owned_ptr_or_err(name.py(), result)
    }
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
    module.add_function(wrap_pyfunction!(torch::keep_tensor, module)?)?;
    module.add("CUDA_DEVICE", DLDevice::CUDA)?;
    module.add_class::<view::View>()?;
    dlpack_method::add_to(&module.py().get_type::<view::View>())
}
