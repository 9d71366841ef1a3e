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

use crate::interpreter::Permit;
use crate::javascript::deferring_callbacks;

/// The extents of a tensor, then its strides in elements.
pub type Axes = SmallVec<[i64; 8]>;

/// What keeps a tensor's memory valid.
struct Source {
    /// The producer's own struct.
    tensor: Option<Managed>,
    object: Option<Py<PyAny>>,
}

/// The struct comes first, so that its address is this one's.
#[repr(C)]
struct Held<M> {
    managed: M,
    source: Source,
    /// What the struct's shape and strides point to, unless those are the producer's.
    axes: Axes,
}

unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: the struct is the first field of a boxed `Held`, and is deleted once.
    let Held { source, .. } = *unsafe { Box::from_raw(managed.cast::<Held<M>>()) };
    let Some(_permit) = Permit::take() else { return std::mem::forget(source) };
    // Whoever calls a deleter does not expect JavaScript to run under it.
    deferring_callbacks(|| {
        drop(source.tensor);
        if let Some(object) = source.object {
            // SAFETY: the permit keeps the interpreter alive, and the reference is ours.
            unsafe {
                let gil = ffi::PyGILState_Ensure();
                ffi::Py_DecRef(object.into_ptr());
                ffi::PyGILState_Release(gil);
            }
        }
    });
}

/// Boxes a struct, and points it to its own `axes` if it has any.
#[inline]
fn boxed<M>(
    managed: M,
    tensor_of: impl FnOnce(&mut M) -> &mut DLTensor,
    source: Source,
    axes: Axes,
) -> NonNull<c_void> {
    let held = Box::leak(Box::new(Held { managed, source, axes }));
    if !held.axes.is_empty() {
        let tensor = tensor_of(&mut held.managed);
        tensor.shape = held.axes.as_mut_ptr();
        tensor.strides = tensor.shape.wrapping_add(held.axes.len() / 2);
    }
    NonNull::from(held).cast()
}

/// A tensor whose struct is `dl_tensor`, and which holds the producer's own `tensor` and `object`. With
/// no `flags` it is legacy. Any `axes` replace the struct's.
#[inline]
pub fn wrap(
    tensor: Option<Managed>,
    dl_tensor: DLTensor,
    flags: Option<u64>,
    object: Option<Py<PyAny>>,
    axes: Axes,
) -> Managed {
    let (source, manager_ctx) = (Source { tensor, object }, null_mut());
    let pointer = match flags {
        Some(flags) => {
            let (version, deleter) = (VERSION, Some(delete::<DLManagedTensorVersioned> as _));
            let managed =
                DLManagedTensorVersioned { version, manager_ctx, deleter, flags, dl_tensor };
            boxed(managed, |managed| &mut managed.dl_tensor, source, axes)
        }
        None => {
            let deleter = Some(delete::<DLManagedTensor> as _);
            let managed = DLManagedTensor { dl_tensor, manager_ctx, deleter };
            boxed(managed, |managed| &mut managed.dl_tensor, source, axes)
        }
    };
    // SAFETY: the struct was just made, of this kind, and has no other owner.
    unsafe { Managed::from_raw(pointer, flags.is_some()) }
}

/// A versioned tensor in host memory that holds `keep_alive`.
#[inline]
pub fn hold(
    keep_alive: Bound<'_, PyAny>,
    data: *mut c_void,
    dtype: DLDataType,
    axes: Axes,
    readonly: bool,
) -> Managed {
    let tensor = DLTensor {
        data,
        device: DLDevice { device_type: DLDevice::CPU, device_id: 0 },
        ndim: axes.len() as i32 / 2,
        dtype,
        shape: null_mut(),
        strides: null_mut(),
        byte_offset: 0,
    };
    let flags = u64::from(readonly) * FLAG_READ_ONLY;
    wrap(None, tensor, Some(flags), Some(keep_alive.unbind()), axes)
}
