//! Copies in which at least one side is memory that a GPU can reach.

mod bus;
mod cast;
mod convert;
mod on_device;
mod packed;
mod plain;
mod route;
mod staging;

pub(crate) use bus::download_word;
use strided_core::Result;

use crate::{Conversion, Ordering, Side};

/// Copies every element, as if the whole source were read first. `itemsize` is the destination's.
///
/// With `blocking` left out, a copy to or from the host blocks; a fill, or a copy between devices,
/// does not. Plain host memory is never touched after the return, whatever `blocking` says.
///
/// # Safety
/// 1. Both sides are within their memory.
/// 2. The destination is writable, and its elements do not alias each other.
pub unsafe fn copy(
    shape: &[usize],
    itemsize: usize,
    dst: Side,
    src: Side,
    conversion: Option<Conversion>,
    ordering: Ordering,
    blocking: Option<bool>,
) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match conversion.filter(Conversion::changes_bits) {
            Some(conversion) => convert::convert(shape, dst, src, conversion, ordering, blocking),
            None => plain::copy(shape, itemsize, dst, src, ordering, blocking),
        }
    }
}
