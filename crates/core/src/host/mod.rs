//! Native host memory.

mod system;

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};
use std::sync::Arc;

use crate::{Allocation, Result, Space, bail};

/// Every block starts on a cache line.
pub const ALIGNMENT: usize = 64;

/// Blocks of this size or more are backed by huge pages where the system allows.
const LARGE: usize = 4 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// An aligned block of host memory, freed on drop.
pub struct Block {
    base: usize,
    layout: Layout,
    address: usize,
}

impl Block {
    /// Allocates `size` bytes, or fails with `OutOfMemory`; it never aborts.
    pub fn new(size: usize, zeroed: bool) -> Result<Self> {
        let large = size >= LARGE;
        // Aligning by hand keeps zeroed blocks on `calloc`, whose fresh pages need no writing.
        let alignment = if large { HUGE_PAGE } else { ALIGNMENT };
        // A system that overcommits would grant more than it has, and kill the process on use.
        let layout = Layout::from_size_align(size.saturating_add(alignment), 1)
            .ok()
            .filter(|_| !large || size <= system::total_memory());
        if let Some(layout) = layout {
            // SAFETY: the layout's size is not zero.
            let base =
                unsafe { if zeroed { alloc_zeroed(layout) } else { alloc(layout) } } as usize;
            if base != 0 {
                let address = base.next_multiple_of(alignment);
                if large {
                    system::prefer_huge_pages(address, size / HUGE_PAGE * HUGE_PAGE);
                }
                return Ok(Self { base, layout, address });
            }
        }
        bail!(OutOfMemory, "cannot allocate {size} bytes of host memory; close() unused arrays")
    }

    pub fn as_ptr(&self) -> *mut u8 {
        self.address as *mut u8
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `base` came from the global allocator with this layout.
        unsafe { dealloc(self.base as *mut u8, self.layout) }
    }
}

/// Allocates `size` writable bytes.
pub fn allocate(size: usize, zeroed: bool) -> Result<Arc<Allocation>> {
    let block = Block::new(size, zeroed)?;
    let address = block.address;
    // SAFETY: the release owns the block, which holds `size` writable bytes.
    Ok(unsafe {
        Allocation::new(address, size, false, Some(Space::Host), Box::new(|| drop(block)))
    })
}
