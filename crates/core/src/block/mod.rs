//! Blocks of host memory.

mod cache;
mod pages;
pub mod system;

use std::mem::ManuallyDrop;

pub use self::pages::ALIGNMENT;
use self::pages::{LARGE, Pages};
use crate::{Result, bail};

/// An aligned block of host memory, freed on drop.
pub struct Block(ManuallyDrop<Pages>);

impl Block {
    /// Allocates `size` bytes, or fails with `OutOfMemory`; it never aborts.
    pub fn new(size: usize, zeroed: bool) -> Result<Self> {
        let reused = if size >= LARGE && !zeroed { cache::take(size) } else { None };
        let again = || {
            cache::clear();
            Pages::new(size, zeroed)
        };
        match reused.or_else(|| Pages::new(size, zeroed)).or_else(again) {
            Some(pages) => Ok(Self(ManuallyDrop::new(pages))),
            None => bail!(
                OutOfMemory,
                "cannot allocate {size} bytes of host memory; close() unused arrays"
            ),
        }
    }

    pub fn as_ptr(&self) -> *mut u8 {
        self.0.address as *mut u8
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the pages are not used again.
        let pages = unsafe { ManuallyDrop::take(&mut self.0) };
        if pages.size >= LARGE {
            cache::give(pages);
        }
    }
}
