//! Aligned bytes from the global allocator.

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc};

use super::system;

/// Every block starts on a cache line.
pub const ALIGNMENT: usize = 64;

/// Blocks of this size or more are backed by huge pages where the system allows, and are reused.
pub const LARGE: usize = 4 << 20;
const HUGE_PAGE: usize = 2 << 20;

/// `size` aligned bytes from the global allocator, given back on drop.
pub struct Pages {
    base: usize,
    layout: Layout,
    pub address: usize,
    pub size: usize,
}

impl Pages {
    pub fn new(size: usize, zeroed: bool) -> Option<Self> {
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
