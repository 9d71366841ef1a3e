//! The payload of a JavaScript capsule. It is frozen ABI, and mirrors `strided_dlpack.h`.

use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use crate::dlpack::Managed;

/// The N-API type tag of a capsule, as (lower, upper): "strided." and "dlpack.1".
pub const TYPE_TAG: (u64, u64) = (0x7374_7269_6465_642e, 0x646c_7061_636b_2e31);

/// What a capsule's external points to. Its maker frees it once the external has been collected.
#[repr(C)]
#[derive(Debug)]
pub struct Capsule {
    /// The managed tensor; NULL once consumed.
    managed: *mut c_void,
    /// 1 for `DLManagedTensorVersioned`, 0 for `DLManagedTensor`.
    versioned: u32,
    reserved: u32,
    /// Bytes reported to `napi_adjust_external_memory`. Whoever consumes the capsule, or else its
    /// finalizer, withdraws them and writes 0.
    pub reported_bytes: i64,
}

impl Capsule {
    pub fn new(mut managed: Managed) -> Self {
        managed.expect_addons();
        let versioned = managed.is_versioned().into();
        Self { managed: managed.into_raw().as_ptr(), versioned, reserved: 0, reported_bytes: 0 }
    }

    /// Consumes the capsule; `None` if that has been done.
    pub fn take(&mut self) -> Option<Managed> {
        let pointer = NonNull::new(std::mem::replace(&mut self.managed, null_mut()))?;
        // SAFETY: the capsule owned the struct, and no longer points to it.
        Some(unsafe { Managed::from_raw(pointer, self.versioned != 0) })
    }
}

impl Drop for Capsule {
    fn drop(&mut self) {
        drop(self.take());
    }
}
