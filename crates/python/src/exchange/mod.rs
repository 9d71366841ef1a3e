//! Tensors in both directions.

mod capsule;
mod dlpack_method;
pub mod held;
pub mod import;
pub mod loan;
mod method;
pub mod numpy;
mod torch;
mod torch_flags;
mod torch_storage;
pub mod view;

use std::mem::MaybeUninit;

use pyo3::prelude::*;
use strided_core::dlpack::{DLDevice, VERSION};

use crate::interpreter::{Buffer, symbols};

/// `PyBUF_RECORDS_RO`: any strides and format, but no indirection.
const STRIDED_READ_ONLY: i32 = 0x1c;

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

/// Gives the package its native parts.
pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(address_of, module)?)?;
    module.add_function(wrap_pyfunction!(torch::keep_tensor, module)?)?;
    module.add("CUDA_DEVICE", DLDevice::CUDA)?;
    module.add("CUDA_MANAGED_DEVICE", DLDevice::CUDA_MANAGED)?;
    module.add("DLPACK_VERSION", (VERSION.major, VERSION.minor))?;
    module.add_class::<view::View>()?;
    dlpack_method::add_to(&module.py().get_type::<view::View>())
}
