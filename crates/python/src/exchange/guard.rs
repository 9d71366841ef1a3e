//! Managed tensors over Python's memory whose deleters are safe on any thread, at any time.
//!
//! A producer's deleter takes the GIL, and not every producer first checks that the interpreter is
//! still there. These call it behind the gate, and leak on purpose once that has closed.

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use pyo3::prelude::*;
use strided_core::dlpack::{
    DLDataType, DLDevice, DLManagedTensor, DLManagedTensorVersioned, DLTensor, FLAG_READ_ONLY,
    Managed, VERSION,
};

use crate::runtime::{self, Pass};

enum Source {
    Tensor(#[expect(dead_code, reason = "held for its deleter")] Managed),
    /// An object, and the extent that the struct's shape points to.
    Object(Py<PyAny>, #[expect(dead_code, reason = "read through the struct")] Box<i64>),
}

/// The struct comes first, so that its address is the guard's.
#[repr(C)]
struct Guard<M> {
    managed: M,
    source: Source,
}

unsafe extern "C" fn delete<M>(managed: *mut M) {
    // SAFETY: the struct is the first field of a boxed guard, and is deleted once.
    let guard = unsafe { Box::from_raw(managed.cast::<Guard<M>>()) };
    match (Pass::take(), guard.source) {
        (None, source) => std::mem::forget(source),
        (Some(_pass), tensor @ Source::Tensor(_)) => drop(tensor),
        (Some(_pass), Source::Object(object, _)) => {
            let object = object.into_ptr();
            // SAFETY: the reference is ours, and the GIL is held.
            runtime::attach(|_| unsafe { pyo3::ffi::Py_DecRef(object) });
        }
    }
}

fn guard(dl_tensor: DLTensor, flags: Option<u64>, source: Source) -> Managed {
    fn leak<M>(managed: M, source: Source) -> NonNull<c_void> {
        NonNull::from(Box::leak(Box::new(Guard { managed, source }))).cast()
    }
    let manager_ctx = null_mut();
    let pointer = match flags {
        Some(flags) => {
            let (version, deleter) = (VERSION, Some(delete::<DLManagedTensorVersioned> as _));
            leak(
                DLManagedTensorVersioned { version, manager_ctx, deleter, flags, dl_tensor },
                source,
            )
        }
        None => {
            let deleter = Some(delete::<DLManagedTensor> as _);
            leak(DLManagedTensor { dl_tensor, manager_ctx, deleter }, source)
        }
    };
    // SAFETY: the struct was just made, of this kind, and has no other owner.
    unsafe { Managed::from_raw(pointer, flags.is_some()) }
}

/// Wraps a producer's tensor, whose struct is `tensor`. With no `flags` the result is legacy.
pub fn wrap(source: Managed, tensor: DLTensor, flags: Option<u64>) -> Managed {
    guard(tensor, flags, Source::Tensor(source))
}

/// A versioned tensor of `size` bytes that keeps `holder` alive.
pub fn hold(holder: Bound<'_, PyAny>, address: usize, size: i64, readonly: bool) -> Managed {
    let mut extent = Box::new(size);
    let tensor = DLTensor {
        data: address as *mut c_void,
        device: DLDevice { device_type: DLDevice::CPU, device_id: 0 },
        ndim: 1,
        dtype: DLDataType::UINT8,
        shape: &raw mut *extent,
        strides: null_mut(),
        byte_offset: 0,
    };
    let flags = u64::from(readonly) * FLAG_READ_ONLY;
    guard(tensor, Some(flags), Source::Object(holder.unbind(), extent))
}
