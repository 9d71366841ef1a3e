//! Managed tensors over Python's memory whose deleters are safe on any thread, at any time.
//!
//! A producer's deleter takes the GIL, and not every producer first checks that the interpreter is
//! still there. These call it with a permit, and leak on purpose once there are none to be had.

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use pyo3::ffi;
use pyo3::prelude::*;
use smallvec::SmallVec;
use strided_core::dlpack::{
    DLDataType, DLDevice, DLManagedTensor, DLManagedTensorVersioned, DLTensor, FLAG_READ_ONLY,
    Managed, VERSION,
};

use crate::runtime::Permit;

/// The extents of a tensor, then its strides in elements.
pub type Axes = SmallVec<[i64; 8]>;

enum Source {
    Tensor(#[expect(dead_code, reason = "held for its deleter")] Managed),
    /// An object, and what the struct's shape and strides point to.
    Object(Py<PyAny>, Axes),
}

/// The struct comes first, so that its address is the `Held`'s.
#[repr(C)]
struct Held<M> {
    managed: M,
    source: Source,
}

unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: the struct is the first field of a boxed `Held`, and is deleted once.
    let held = unsafe { Box::from_raw(managed.cast::<Held<M>>()) };
    match (Permit::take(), held.source) {
        (None, source) => std::mem::forget(source),
        (Some(_permit), tensor @ Source::Tensor(_)) => drop(tensor),
        (Some(_permit), Source::Object(object, _)) => {
            // SAFETY: the permit keeps the interpreter alive, and the reference is ours.
            unsafe {
                let gil = ffi::PyGILState_Ensure();
                ffi::Py_DecRef(object.into_ptr());
                ffi::PyGILState_Release(gil);
            }
        }
    }
}

fn leak<M>(managed: M, source: Source) -> &'static mut Held<M> {
    Box::leak(Box::new(Held { managed, source }))
}

fn versioned(dl_tensor: DLTensor, flags: u64) -> DLManagedTensorVersioned {
    let deleter = Some(delete::<DLManagedTensorVersioned> as _);
    DLManagedTensorVersioned {
        version: VERSION,
        manager_ctx: null_mut(),
        deleter,
        flags,
        dl_tensor,
    }
}

/// Wraps a producer's tensor, whose struct is `dl_tensor`. With no `flags` the result is legacy.
pub fn wrap(source: Managed, dl_tensor: DLTensor, flags: Option<u64>) -> Managed {
    let source = Source::Tensor(source);
    let pointer = match flags {
        Some(flags) => NonNull::from(leak(versioned(dl_tensor, flags), source)).cast(),
        None => {
            let (manager_ctx, deleter) = (null_mut(), Some(delete::<DLManagedTensor> as _));
            NonNull::from(leak(DLManagedTensor { dl_tensor, manager_ctx, deleter }, source)).cast()
        }
    };
    // SAFETY: the struct was just made, of this kind, and has no other owner.
    unsafe { Managed::from_raw(pointer, flags.is_some()) }
}

/// A versioned tensor in host memory that keeps `keep_alive` alive.
pub fn hold(
    keep_alive: Bound<'_, PyAny>,
    data: *mut c_void,
    dtype: DLDataType,
    axes: Axes,
    readonly: bool,
) -> Managed {
    let ndim = axes.len() / 2;
    let tensor = DLTensor {
        data,
        device: DLDevice { device_type: DLDevice::CPU, device_id: 0 },
        ndim: ndim as i32,
        dtype,
        shape: null_mut(),
        strides: null_mut(),
        byte_offset: 0,
    };
    let flags = u64::from(readonly) * FLAG_READ_ONLY;
    let held = leak(versioned(tensor, flags), Source::Object(keep_alive.unbind(), axes));
    // Only now have the axes come to rest.
    if let Source::Object(_, axes) = &mut held.source {
        held.managed.dl_tensor.shape = axes.as_mut_ptr();
        held.managed.dl_tensor.strides = held.managed.dl_tensor.shape.wrapping_add(ndim);
    }
    // SAFETY: the struct was just made, of this kind, and has no other owner.
    unsafe { Managed::from_raw(NonNull::from(held).cast(), true) }
}
