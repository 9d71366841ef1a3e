//! What the copy kernels ask of a vector besides: streaming stores, and casts of floats.

use super::memory::{CACHE_LINE, Lane};
use super::vector::Vector;

/// A CPU's own [`Vector`], under the same terms.
pub trait Lanes: Vector {
    /// Stores at a multiple of the width, around the caches if the CPU can.
    unsafe fn stream(self, to: *mut u8);

    /// Truncates float32s to int32s, well enough for [`Self::pack`] to saturate them. NaN gives 0,
    /// or without `signed` any value that is not positive.
    unsafe fn truncate(self, signed: bool) -> Self;

    /// Rounds 8 float32s to the nearest float16s.
    unsafe fn narrow_to_halves(from: *const u8) -> Lane;

    /// Stores 8 float16s as float32s.
    unsafe fn widen_halves(to: *mut u8, halves: Lane);

    /// Copies a cache line's worth of bytes.
    #[inline(always)]
    unsafe fn copy_line(to: *mut u8, from: *const u8) {
        to.copy_from_nonoverlapping(from, CACHE_LINE)
    }

    /// The same, to the start of a line and around the caches.
    #[inline(always)]
    unsafe fn stream_line(to: *mut u8, from: *const u8) {
        for index in 0..CACHE_LINE / Self::WIDTH {
            Self::load(from.add(index * Self::WIDTH)).stream(to.add(index * Self::WIDTH));
        }
    }
}
