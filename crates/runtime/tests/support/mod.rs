#![allow(dead_code, reason = "each test program uses a part")]

use std::sync::Arc;

use strided_core::{Allocation, Backing, Code, Result, Space, host};
use strided_runtime::Region;

pub fn holding(bytes: &[u8]) -> Arc<Allocation> {
    let allocation = host::allocate(bytes.len(), false).unwrap();
    // SAFETY: the allocation has room for the bytes.
    unsafe { (allocation.address() as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
    allocation
}

/// The same bytes, said to be read-only or to lie in another space.
pub fn relabelled(block: Arc<Allocation>, readonly: bool, space: Space) -> Arc<Allocation> {
    let (address, size) = (block.address(), block.size());
    // SAFETY: the backing holds the block.
    unsafe {
        Allocation::new(address, size, readonly, Some(space), Backing::Object(Box::new(block)))
    }
}

pub fn bytes_of(allocation: &Allocation) -> Vec<u8> {
    // SAFETY: every test writes all of an allocation before it reads it.
    unsafe { std::slice::from_raw_parts(allocation.address() as _, allocation.size()) }.to_vec()
}

pub fn region(of: &Arc<Allocation>, offset: isize, item: usize, axes: &[(usize, isize)]) -> Region {
    Region::new(of.clone(), offset, item, axes.iter().copied()).unwrap()
}

pub fn code_of<T>(result: Result<T>) -> Option<Code> {
    result.err().map(|error| error.code)
}
