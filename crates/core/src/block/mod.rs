//! Native host memory.

mod cache;
mod system;

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::mem::ManuallyDrop;
use std::sync::Arc;

pub use self::system::{expect_batches_of_frees, malloc_bytes, total_memory};
use crate::{Allocation, Backing, Result, Space, bail};

/// Every block starts on a cache line.
pub const ALIGNMENT: usize = 64;

/// Blocks of this size or more are backed by huge pages where the system allows, and are reused.
const LARGE: usize = 4 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// `size` aligned bytes from the global allocator, given back on drop.
struct Pages {
    base: usize,
    layout: Layout,
    address: usize,
    size: usize,
}

impl Pages {
    fn new(size: usize, zeroed: bool) -> Option<Self> {
        let large = size >= LARGE;
        // A system that overcommits would grant more than it has, and kill the process on use.
        if large && size > system::total_memory() {
            return None;
        }
        // Aligning by hand keeps zeroed blocks on `calloc`, whose fresh pages need no writing.
        let alignment = if large { HUGE_PAGE } else { ALIGNMENT };
        let layout = Layout::from_size_align(size.checked_add(alignment)?, 1).ok()?;
        // SAFETY: the layout's size is not zero.
        let base = unsafe { if zeroed { alloc_zeroed(layout) } else { alloc(layout) } } as usize;
        if base == 0 {
            return None;
        }
        let address = base.next_multiple_of(alignment);
        if large {
            system::prefer_huge_pages(address, size / HUGE_PAGE * HUGE_PAGE);
        }
        Some(Self { base, layout, address, size })
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: `base` came from the global allocator with this layout.
        unsafe { dealloc(self.base as *mut u8, self.layout) }
    }
}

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

/// Allocates `size` writable bytes.
pub fn allocate(size: usize, zeroed: bool) -> Result<Arc<Allocation>> {
    let block = Block::new(size, zeroed)?;
    let address = block.as_ptr() as usize;
    // SAFETY: the block holds `size` writable bytes.
    Ok(unsafe { Allocation::new(address, size, false, Some(Space::Host), Backing::Host(block)) })
}
