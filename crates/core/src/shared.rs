//! Allocations of host memory that other processes of the same user can open by name.

use std::sync::Arc;

pub use crate::segment::Segment;
use crate::{Allocation, Backing, Result, Space};

/// Makes a segment of `size` zero bytes, which are all reserved at once.
pub fn allocate(size: usize) -> Result<Arc<Allocation>> {
    Segment::create(size).map(|segment| allocation_of(segment, size))
}

/// Maps all of a segment that any program made. A leading slash is not part of its name.
pub fn open(name: &str) -> Result<Arc<Allocation>> {
    Segment::open(name).map(|(segment, size)| allocation_of(segment, size))
}

fn allocation_of(segment: Segment, size: usize) -> Arc<Allocation> {
    let address = segment.address();
    // SAFETY: the mapping holds `size` writable bytes.
    unsafe { Allocation::new(address, size, false, Some(Space::Host), Backing::Shared(segment)) }
}
