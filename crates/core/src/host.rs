//! Allocations of native host memory.

use std::sync::Arc;

pub use crate::block::system::{expect_batches_of_frees, malloc_bytes, total_memory};
pub use crate::block::{ALIGNMENT, Block};
use crate::{Allocation, Backing, Result, Space};

/// Allocates `size` writable bytes.
pub fn allocate(size: usize, zeroed: bool) -> Result<Arc<Allocation>> {
    let block = Block::new(size, zeroed)?;
    let address = block.as_ptr() as usize;
    // SAFETY: the block holds `size` writable bytes.
    Ok(unsafe { Allocation::new(address, size, false, Some(Space::Host), Backing::Host(block)) })
}
