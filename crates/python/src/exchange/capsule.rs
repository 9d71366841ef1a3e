//! DLPack's Python capsules.

use std::ffi::CStr;
use std::ptr::NonNull;

use pyo3::ffi;
use pyo3::prelude::*;
use strided_core::Code;
use strided_core::dlpack::Managed;

use crate::interpreter::package::refusal;

/// The names of a fresh and of a consumed capsule.
fn names(versioned: bool) -> (&'static CStr, &'static CStr) {
    match versioned {
        true => (c"dltensor_versioned", c"used_dltensor_versioned"),
        false => (c"dltensor", c"used_dltensor"),
    }
}

/// Takes the tensor out of a fresh capsule. Its name says which struct it holds.
///
/// # Safety
/// The GIL is held, and `object` is live or being destroyed.
unsafe fn take(object: *mut ffi::PyObject) -> Option<Managed> {
    [true, false].into_iter().find_map(|versioned| {
        let (fresh, used) = names(versioned);
        // SAFETY: the object is checked to be a capsule; renaming it makes the tensor ours.
        unsafe {
            if ffi::PyCapsule_IsValid(object, fresh.as_ptr()) == 0 {
                return None;
            }
            let pointer = NonNull::new(ffi::PyCapsule_GetPointer(object, fresh.as_ptr()))?;
            ffi::PyCapsule_SetName(object, used.as_ptr());
            Some(Managed::from_raw(pointer, versioned))
        }
    })
}

pub fn consume(capsule: &Bound<'_, PyAny>) -> PyResult<Managed> {
    // SAFETY: a bound object is live, and the GIL is held.
    unsafe { take(capsule.as_ptr()) }.ok_or_else(|| {
        refusal(
            capsule.py(),
            Code::Protocol,
            format!("expected an unconsumed DLPack capsule, got {capsule:?}"),
        )
    })
}

unsafe extern "C" fn destroy(capsule: *mut ffi::PyObject) {
    // SAFETY: Python calls it with the GIL held.
    if let Some(managed) = unsafe { take(capsule) } {
        // The last reference to device memory waits for its streams.
        // SAFETY: as above.
        unsafe { Python::assume_attached() }.detach(|| drop(managed));
    }
}

pub fn wrap(py: Python<'_>, managed: Managed) -> PyResult<Bound<'_, PyAny>> {
    let versioned = managed.is_versioned();
    let pointer = managed.into_raw();
    // SAFETY: the name is static. The capsule owns the tensor, or else it is still ours.
    unsafe {
        let name = names(versioned).0.as_ptr();
        Bound::from_owned_ptr_or_err(py, ffi::PyCapsule_New(pointer.as_ptr(), name, Some(destroy)))
            .inspect_err(|_| drop(Managed::from_raw(pointer, versioned)))
    }
}
