//! Ownership of a managed tensor of either struct.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use super::{DLManagedTensor, DLManagedTensorVersioned, DLTensor, VERSION};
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

    /// Passes on the duty to call the deleter.
    pub fn into_raw(self) -> NonNull<c_void> {
        ManuallyDrop::new(self).pointer
    }

    pub fn is_versioned(&self) -> bool {
        self.versioned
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
        // SAFETY: we own the struct, and the deleter's place is fixed across major versions.
        unsafe {
            if self.versioned {
                let managed = self.pointer.cast::<DLManagedTensorVersioned>().as_ptr();
                if let Some(deleter) = (*managed).deleter {
                    deleter(managed);
                }
            } else {
                let managed = self.pointer.cast::<DLManagedTensor>().as_ptr();
                if let Some(deleter) = (*managed).deleter {
                    deleter(managed);
                }
            }
        }
    }
}
