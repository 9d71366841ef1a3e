//! Ownership of a managed tensor of either struct.

use std::ffi::c_void;
use std::mem::{ManuallyDrop, offset_of};
use std::ptr::{NonNull, fn_addr_eq};
use std::sync::Arc;

use super::abi::{DLManagedTensor, DLManagedTensorVersioned, DLTensor, VERSION};
use super::exported::{self, Deleter, FOR_ADDONS, Header, PLAIN};
use crate::{Result, bail};

/// Owns a `DLManagedTensor` or a `DLManagedTensorVersioned`. Dropping it calls the deleter.
#[derive(Debug)]
pub struct Managed {
    pointer: NonNull<c_void>,
    versioned: bool,
}

// SAFETY: DLPack lets any thread read the struct and call its deleter.
unsafe impl Send for Managed {}
// SAFETY: shared access only reads the struct.
unsafe impl Sync for Managed {}

impl Managed {
    /// # Safety
    /// `pointer` is a live struct of the kind that `versioned` names, and nobody else deletes it.
    pub unsafe fn from_raw(pointer: NonNull<c_void>, versioned: bool) -> Self {
        Self { pointer, versioned }
    }

    /// A struct of our own, which holds its `axes` and its `memory` until it is deleted.
    ///
    /// # Safety
    /// `versioned` names the field of `header` that is set.
    pub(crate) unsafe fn new(
        header: Header,
        versioned: bool,
        axes: Vec<i64>,
        memory: Arc<dyn Send + Sync>,
    ) -> Self {
        let managed = Self { pointer: exported::leak(header, axes, memory), versioned };
        // SAFETY: the struct is of this kind, has no other owner, and is what the deleter expects.
        unsafe { managed.deleter_slot().write(Some(PLAIN)) };
        managed
    }

    /// Passes on the duty to call the deleter.
    pub fn into_raw(self) -> NonNull<c_void> {
        ManuallyDrop::new(self).pointer
    }

    pub fn is_versioned(&self) -> bool {
        self.versioned
    }

    /// Its place is fixed across major versions.
    fn deleter_slot(&self) -> *mut Option<Deleter> {
        let offset = match self.versioned {
            true => offset_of!(DLManagedTensorVersioned, deleter),
            false => offset_of!(DLManagedTensor, deleter),
        };
        self.pointer.as_ptr().wrapping_byte_add(offset).cast()
    }

    pub(crate) fn deleter(&self) -> Option<Deleter> {
        // SAFETY: the struct is live.
        unsafe { self.deleter_slot().read() }
    }

    /// Prepares a struct of our own for a caller that may be inside the garbage collector.
    pub(crate) fn expect_addons(&mut self) {
        if self.deleter().is_some_and(|deleter| fn_addr_eq(deleter, PLAIN)) {
            // SAFETY: the struct is our own, and the two deleters free the same thing.
            unsafe { self.deleter_slot().write(Some(FOR_ADDONS)) };
        }
    }

    /// The tensor and its flags. Of an unknown major version, only the version is read.
    pub fn tensor(&self) -> Result<(DLTensor, u64)> {
        if !self.versioned {
            // SAFETY: the struct is live and of the legacy kind.
            return Ok((unsafe { self.pointer.cast::<DLManagedTensor>().as_ref() }.dl_tensor, 0));
        }
        let managed = self.pointer.cast::<DLManagedTensorVersioned>().as_ptr();
        // SAFETY: every major version starts with the version.
        let version = unsafe { (*managed).version };
        if version.major != VERSION.major {
            bail!(
                Protocol,
                "DLPack {}.{} is not supported; ask the producer for major version {}",
                version.major,
                version.minor,
                VERSION.major
            );
        }
        // SAFETY: the major version is ours, so the whole struct is there.
        Ok(unsafe { ((*managed).dl_tensor, (*managed).flags) })
    }
}

impl Drop for Managed {
    fn drop(&mut self) {
        let Some(deleter) = self.deleter() else { return };
        // Here the caller is no addon.
        let deleter = if fn_addr_eq(deleter, FOR_ADDONS) { PLAIN } else { deleter };
        // SAFETY: we own the struct.
        unsafe { deleter(self.pointer.as_ptr()) }
    }
}
