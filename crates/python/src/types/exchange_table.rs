//! DLPack's C exchange table, by which a type exports tensors without running Python code.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use strided_core::dlpack::{DLDevice, DLPackVersion, DLTensor, Managed, VERSION};

/// `DLPackExchangeAPI`. Only its first two fields are the same in every major version.
#[repr(C)]
pub struct ExchangeTable {
    version: DLPackVersion,
    previous: *const ExchangeTable,
    _allocate: *const c_void,
    export: Option<unsafe extern "C" fn(*mut ffi::PyObject, *mut *mut c_void) -> c_int>,
    _import: *const c_void,
    borrow: Option<unsafe extern "C" fn(*mut ffi::PyObject, *mut DLTensor) -> c_int>,
    current_work_stream: Option<unsafe extern "C" fn(i32, i32, *mut *mut c_void) -> c_int>,
}

// SAFETY: the table never changes, and its functions are only called with the GIL.
unsafe impl Sync for ExchangeTable {}

impl ExchangeTable {
    /// The table of our major version that a capsule leads to, if there is one.
    pub fn find(capsule: &Bound<'_, PyAny>) -> PyResult<Option<&'static Self>> {
        let name = c"dlpack_exchange_api".as_ptr();
        // SAFETY: a capsule of this name heads a chain of tables that last as long as the process.
        unsafe {
            if ffi::PyCapsule_IsValid(capsule.as_ptr(), name) == 0 {
                return Ok(None);
            }
            let mut table = ffi::PyCapsule_GetPointer(capsule.as_ptr(), name) as *const Self;
            while !table.is_null() && (*table).version.major != VERSION.major {
                table = (*table).previous;
            }
            Ok(table.as_ref())
        }
    }

    /// Exports an object of the table's type, without ordering any stream. A refusal gives `None`,
    /// since `__dlpack__` explains it better.
    pub fn export(&self, object: &Bound<'_, PyAny>) -> Option<Managed> {
        let mut pointer = null_mut();
        // SAFETY: the GIL is held, and on success the caller owns a versioned tensor.
        unsafe {
            if self.export?(object.as_ptr(), &mut pointer) != 0 {
                ffi::PyErr_Clear();
                return None;
            }
            Some(Managed::from_raw(NonNull::new(pointer)?, true))
        }
    }

    /// Like [`Self::export`], but the struct owns nothing: its shape and strides are only valid
    /// until Python code next runs.
    pub fn borrow(&self, object: &Bound<'_, PyAny>) -> Option<DLTensor> {
        let mut tensor = MaybeUninit::uninit();
        // SAFETY: the GIL is held, and on success the struct has been filled.
        unsafe {
            if self.borrow?(object.as_ptr(), tensor.as_mut_ptr()) != 0 {
                ffi::PyErr_Clear();
                return None;
            }
            Some(tensor.assume_init())
        }
    }

    /// The stream on which the producer queues its work, as DLPack numbers streams.
    pub fn work_stream(&self, py: Python<'_>, device: DLDevice) -> PyResult<u64> {
        let mut stream = null_mut();
        if let Some(current) = self.current_work_stream {
            // SAFETY: the GIL is held, and the slot takes one pointer.
            if unsafe { current(device.device_type, device.device_id, &mut stream) } != 0 {
                return Err(PyErr::fetch(py));
            }
        }
        // NULL is the legacy stream.
        Ok((stream as u64).max(1))
    }
}
