//! Makes allocations in any space, and of memory that something else allocated.

use std::sync::Arc;

use strided_core::{Allocation, Backing, Geometry, Result, Space, bail, host};
use strided_cuda::{Ordering, Stream};

/// What is known of where external memory lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Known(Space),
    /// The driver is asked on first use; with no driver, it is host memory.
    Unknown,
    /// The same for a CUDA producer's memory, which with no driver is out of the host's reach.
    UnknownCuda,
}

/// Allocates `size` uninitialised bytes, on the given stream or else on the legacy one.
pub fn allocate_in(space: Space, size: usize, ordering: &Ordering) -> Result<Arc<Allocation>> {
    strided_cuda::allocate(space, size, ordering.stream().cloned())
}

/// Allocates in the space of `model`, on the given stream or else on the model's.
pub fn allocate_like(
    model: &Allocation,
    size: usize,
    ordering: &Ordering,
) -> Result<Arc<Allocation>> {
    match (strided_cuda::space_of(model)?, ordering) {
        (Space::Host, _) => host::allocate(size, false),
        (space, Ordering::On(_)) => allocate_in(space, size, ordering),
        (space, _) => strided_cuda::allocate(space, size, strided_cuda::stream_of(model)?),
    }
}

/// Wraps external memory.
///
/// # Safety
/// As for [`Allocation::new`].
pub unsafe fn adopt(
    address: usize,
    size: usize,
    readonly: bool,
    location: Location,
    backing: Backing,
) -> Result<Arc<Allocation>> {
    let space = if let Location::Known(space) = location { Some(space) } else { None };
    // SAFETY: the caller's promise.
    let allocation = unsafe { Allocation::new(address, size, readonly, space, backing) };
    if location == Location::UnknownCuda {
        assume_cuda(&allocation)?;
        strided_cuda::adopt_capsule(&allocation, Stream::LEGACY)?;
    }
    Ok(allocation)
}

/// Where the driver cannot be asked, CUDA memory counts as device 0's, so the host never reads it.
pub(crate) fn assume_cuda(allocation: &Allocation) -> Result<()> {
    if allocation.size() == 0 || strided_cuda::availability().is_err() {
        allocation.space_or_locate(|| Ok(Space::Device(0)))?;
    }
    Ok(())
}

/// The address of `size` bytes at `offset`, if they lie within memory that the host can reach.
pub fn host_address(allocation: &Allocation, offset: isize, size: usize) -> Result<usize> {
    Geometry { shape: &[], strides: &[], itemsize: size }
        .check_within(offset, allocation.size())?;
    if !strided_cuda::space_of(allocation)?.is_host_accessible() {
        bail!(Device, "the host cannot reach device memory; copy it to the host first");
    }
    Ok(allocation.address().wrapping_add_signed(offset))
}
