//! Moves between planes and whole, packed pixels by zipping, which needs no masks.
//!
//! Zipping the two halves of N items moves item i to 2i modulo N - 1, so log2(K) zips transpose a
//! matrix of K rows. The rows are pixels when splitting, and planes when joining.

use super::lanes::{self, prefetch_near};
use super::transpose::{transpose_lanes, zip};
use crate::kernels::channels::{Loop, deinterleave_with, interleave_with};
use crate::kernels::cursor::Cursor;
use crate::kernels::lines::{CACHE_LINE, STREAMED_RUN};
use crate::plan::Plan;

/// How far ahead of the loop the source is fetched, in bytes.
const PREFETCH_DISTANCE: usize = 1024;

macro_rules! sized {
    ($function:ident, $size:expr, $($rest:expr),*) => {
        match $size {
            1 => $function::<1, $($rest),*> as Loop,
            2 => $function::<2, $($rest),*>,
            4 => $function::<4, $($rest),*>,
            8 => $function::<8, $($rest),*>,
            _ => return false,
        }
    };
}

/// Runs a plan of kind `Deinterleave`, if its pixels ascend, whole, and a row fills a cache line.
/// It never streams: memory takes such stores more slowly when they go to several places by turns.
pub unsafe fn split(plan: &Plan, axis: usize) -> bool {
    let size = plan.itemsize;
    let run = match plan.axes[axis].extent {
        _ if plan.axes[0].extent * size < CACHE_LINE => return false,
        2 => sized!(split_row, size, 4),
        3 => sized!(split_row, size, 6),
        4 => sized!(split_row, size, 8),
        _ => return false,
    };
    // SAFETY: the loop suits the items and the channels, and a row fills a line.
    unsafe { deinterleave_with(plan, axis, run) }
}

/// Runs a plan of kind `Interleave`, if it has 2 or 4 channels, and a row ascends and fills a vector.
/// With `STREAM` it must also suit streaming stores, and the caller must fence afterwards.
pub unsafe fn join<const STREAM: bool>(plan: &Plan) -> bool {
    let &[channel, pixel, ref rest @ ..] = plan.axes() else { return false };
    let (size, length) = (plan.itemsize, pixel.extent * plan.itemsize);
    let offsets = rest.iter().fold(plan.dst, |bits, axis| bits | axis.dst as usize);
    let streams =
        offsets.is_multiple_of(pixel.dst as usize) && length * channel.extent >= STREAMED_RUN;
    let run = match channel.extent {
        _ if length < 32 || STREAM && !streams => return false,
        2 => sized!(join_row, size, 2, STREAM),
        4 => sized!(join_row, size, 4, STREAM),
        _ => return false,
    };
    // SAFETY: the loop suits the items and the channels, and the rows' length and alignment.
    unsafe { interleave_with(plan, run) }
}

/// Writes a line of each plane at a time, from two `VECTORS` for each. The last steps back to fit.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
unsafe fn split_row<const SIZE: usize, const VECTORS: usize>(
    at: Cursor,
    pixels: usize,
    plane: isize,
) {
    let length = pixels * SIZE;
    let channels = VECTORS / 2;
    for byte in (0..length).step_by(CACHE_LINE) {
        let byte = byte.min(length - CACHE_LINE);
        // SAFETY: these bytes of each plane, and their pixels, lie within the row.
        unsafe {
            let src = at.src.add(byte * channels);
            for line in 0..channels {
                prefetch_near(src.wrapping_add(PREFETCH_DISTANCE + line * CACHE_LINE).cast());
            }
            // Each lane takes half of the pixels.
            let mut vectors = [lanes::zero(); VECTORS];
            for (index, vector) in vectors.iter_mut().enumerate() {
                *vector = lanes::load_lanes(src.add(16 * index), src.add(16 * (index + VECTORS)));
            }
            for _ in 0..(32 / SIZE).ilog2() {
                vectors = zip::<SIZE, VECTORS>(vectors, VECTORS);
            }
            for channel in 0..channels {
                let dst = at.dst.add(byte).offset(plane * channel as isize);
                let (low, high) = lanes::pair_lanes(vectors[2 * channel], vectors[2 * channel + 1]);
                lanes::store(dst, low);
                lanes::store(dst.add(32), high);
            }
        }
    }
}

/// Reads a vector of each plane at a time. The first and last may overlap their neighbours.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
unsafe fn join_row<const SIZE: usize, const CHANNELS: usize, const STREAM: bool>(
    at: Cursor,
    pixels: usize,
    plane: isize,
) {
    let length = pixels * SIZE;
    let mut byte =
        if STREAM { (at.dst as usize).wrapping_neg() % CACHE_LINE / CHANNELS } else { 0 };
    // SAFETY: each step lies within the row and starts on a pixel, and a streamed one on a line.
    unsafe {
        if byte != 0 {
            join_vectors::<SIZE, CHANNELS, false>(at, 0, plane);
        }
        while length - byte >= 32 {
            join_vectors::<SIZE, CHANNELS, STREAM>(at, byte, plane);
            byte += 32;
        }
        if byte != length {
            join_vectors::<SIZE, CHANNELS, false>(at, length - 32, plane);
        }
    }
}

/// Packs 32 bytes of each plane, from `byte` on.
#[inline(always)]
unsafe fn join_vectors<const SIZE: usize, const CHANNELS: usize, const STREAM: bool>(
    at: Cursor,
    byte: usize,
    plane: isize,
) {
    // SAFETY: the caller gives both sides.
    unsafe {
        let mut vectors = [lanes::zero(); CHANNELS];
        for (channel, vector) in vectors.iter_mut().enumerate() {
            let src = at.src.add(byte).offset(plane * channel as isize);
            *vector = lanes::load(src, 32);
        }
        vectors = transpose_lanes::<SIZE, CHANNELS>(vectors, CHANNELS);
        let mut packed = vectors;
        for pair in 0..CHANNELS / 2 {
            (packed[pair], packed[pair + CHANNELS / 2]) =
                lanes::pair_lanes(vectors[2 * pair], vectors[2 * pair + 1]);
        }
        for (index, vector) in packed.into_iter().enumerate() {
            let dst = at.dst.add(byte * CHANNELS + 32 * index);
            if STREAM { lanes::stream(dst, vector) } else { lanes::store(dst, vector) }
        }
    }
}
