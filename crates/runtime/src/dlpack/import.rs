//! Takes a producer's tensor over.

use strided_core::dlpack::{self, Imported, Managed};
use strided_core::{MAX_AXES, Result, Space};
use strided_cuda::Stream;

use crate::memory::assume_cuda;

/// Like [`dlpack::import`], and orders memory that a GPU can reach on the legacy stream. With
/// `locate`, the memory is a CUDA producer's, whatever device the struct names.
#[inline]
pub fn import(
    managed: Managed,
    locate: bool,
    shape: &mut [usize; MAX_AXES],
    strides: &mut [isize; MAX_AXES],
) -> Result<Imported> {
    let imported = dlpack::import(managed, locate, shape, strides)?;
    let allocation = &imported.allocation;
    if locate {
        assume_cuda(allocation)?;
    }
    if allocation.known_space() != Some(Space::Host) {
        strided_cuda::adopt_capsule(allocation, Stream::LEGACY)?;
    }
    Ok(imported)
}
