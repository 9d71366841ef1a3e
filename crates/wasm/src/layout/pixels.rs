//! Pixels of 3 or 4 bytes to planes and back, by zips, which take a third of the time of byte shuffles.

use core::arch::wasm32::*;
use core::array::from_fn;

use super::axis::{Axis, Cursor};
use crate::vector::{held, riffle};

/// The pixels that become planes at a time, and the other way.
const SPLIT: usize = 32;
const JOINED: usize = 16;

/// The index of the channels' axis, if the first axis runs along the source's pixels.
pub fn channel_axis(axes: &[Axis], size: usize) -> Option<usize> {
    let pixels = axes.first().filter(|axis| matches!(axis.from, 3 | 4) && axis.extent >= SPLIT)?;
    let fits = |axis: &Axis| axis.from.abs() == 1 && axis.extent <= pixels.from.unsigned_abs();
    axes.iter().position(fits).filter(|_| size == 1)
}

/// # Safety
/// As for [`to_planes`]. A pixel has half of `VECTORS` bytes.
unsafe fn split_row<const VECTORS: usize>(start: Cursor, pixels: Axis, channels: Axis) {
    start.each_block(pixels, [0, pixels.extent], SPLIT, |at| {
        // SAFETY: the block ends at most 3 bytes after its last pixel's first channel.
        let mut rows: [v128; VECTORS] = from_fn(|row| unsafe { at.load(16 * row) });
        for _ in 0..SPLIT.ilog2() {
            rows = riffle::<1, VECTORS>(rows);
        }
        for (row, bytes) in rows.into_iter().enumerate() {
            if row / 2 < channels.extent {
                // SAFETY: the block is within its plane.
                unsafe { at.along(channels, row / 2).store(row % 2 * 16, bytes) }
            }
        }
    });
}

/// # Safety
/// The crate's rules hold, and [`channel_axis`] gave `index`.
pub unsafe fn to_planes(start: Cursor, axes: &mut [Axis], index: usize) {
    axes.swap(1, index);
    let (pixels, (start, channels)) = (axes[0], start.reading_forwards(axes[1]));
    let split = if pixels.from == 3 { split_row::<6> } else { split_row::<8> };
    // SAFETY: the caller vouches for every position.
    start.each_outer(axes, 2, &|at| unsafe { split(at, pixels, channels) });
}

/// Whether the first axis picks a plane of the source, and the second runs along it.
pub fn has_planes(axes: &[Axis], size: usize) -> bool {
    matches!(axes, [Axis { extent: 3 | 4, .. }, Axis { extent: JOINED.., from: 1, .. }, ..] if size == 1)
}

/// # Safety
/// As for [`from_planes`].
unsafe fn join_row<const CHANNELS: usize>(start: Cursor, channels: Axis, pixels: Axis) {
    let colours = held(u8x16(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0));
    start.each_block(pixels, [0, pixels.extent], JOINED, |at| {
        // SAFETY: the block is within each plane.
        let rows: [v128; 4] = from_fn(|row| unsafe { at.along(channels, row % CHANNELS).load(0) });
        for (row, four) in riffle::<1, 4>(riffle::<1, 4>(rows)).into_iter().enumerate() {
            let bytes = if CHANNELS == 3 { u8x16_swizzle(four, colours) } else { four };
            // SAFETY: the vector starts within the block, and any excess is written again later.
            unsafe { at.store(row * 4 * CHANNELS, bytes) }
        }
    });
}

/// # Safety
/// The crate's rules hold, and so does [`has_planes`].
pub unsafe fn from_planes(start: Cursor, axes: &[Axis]) {
    let (channels, pixels) = (axes[0], axes[1]);
    let join = if channels.extent == 3 { join_row::<3> } else { join_row::<4> };
    // SAFETY: the caller vouches for every position.
    start.each_outer(axes, 2, &|at| unsafe { join(at, channels, pixels) });
}
