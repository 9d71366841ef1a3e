//! Moves between planes and whole, packed pixels by zipping, which needs no masks.
//!
//! The rows of the matrix that is zipped are pixels when splitting, and planes when joining.

use super::channels::{self, Loop, deinterleave_with, interleave_with};
use super::cursor::Cursor;
use super::stream::STREAMED_RUN;
use crate::lanes::{CACHE_LINE, LANE, Lanes, prefetch_near, transpose, zip};
use crate::plan::Plan;

/// How far ahead of the loop the source is fetched, in bytes.
const PREFETCH_DISTANCE: usize = 1024;

macro_rules! sized {
    ($function:ident, $size:expr, $($rest:expr),*) => {
        match $size {
            1 => $function::<V, 1, $($rest),*> as Loop,
            2 => $function::<V, 2, $($rest),*>,
            4 => $function::<V, 4, $($rest),*>,
            _ => $function::<V, 8, $($rest),*>,
        }
    };
}

/// Whether [`split`] suits a plan of kind `Deinterleave`: a row must fill two vectors.
pub fn splits(plan: &Plan, axis: usize, lanes: usize) -> bool {
    matches!(plan.itemsize, 1 | 2 | 4 | 8)
        && plan.axes[0].extent * plan.itemsize >= 2 * lanes * LANE
        && channels::deinterleaves(plan, axis)
}

/// It never streams, which gains nothing where the stores go to several places by turns.
pub unsafe fn split<V: Lanes>(plan: &Plan, axis: usize) {
    let run = match plan.axes[axis].extent {
        2 => sized!(split_row, plan.itemsize, 4),
        3 => sized!(split_row, plan.itemsize, 6),
        _ => sized!(split_row, plan.itemsize, 8),
    };
    // SAFETY: the loop suits the items, the channels and the rows.
    unsafe { deinterleave_with(plan, axis, run) }
}

/// Whether [`join`] suits a plan of kind `Interleave`: it has 2 or 4 channels, and a row fills a vector.
pub fn joins(plan: &Plan, lanes: usize, streams: bool) -> bool {
    let (channels, pixel, rest) = (plan.axes[0].extent, plan.axes[1], &plan.axes[2..]);
    let length = pixel.extent * plan.itemsize;
    let offsets = || rest.iter().fold(plan.dst, |bits, axis| bits | axis.dst as usize);
    matches!((plan.itemsize, channels), (1 | 2 | 4 | 8, 2 | 4))
        && length >= lanes * LANE
        && channels::interleaves(plan)
        && (!streams
            || offsets().is_multiple_of(pixel.dst as usize) && length * channels >= STREAMED_RUN)
}

/// With `streams`, the caller must fence afterwards.
pub unsafe fn join<V: Lanes>(plan: &Plan, streams: bool) {
    let run = match (plan.axes[0].extent, streams) {
        (2, false) => sized!(join_row, plan.itemsize, 2, false),
        (2, true) => sized!(join_row, plan.itemsize, 2, true),
        (_, false) => sized!(join_row, plan.itemsize, 4, false),
        (_, true) => sized!(join_row, plan.itemsize, 4, true),
    };
    // SAFETY: the loop suits the items and the channels, and the rows' length and alignment.
    unsafe { interleave_with(plan, run) }
}

/// Writes two vectors of each plane at a time. The last two step back to fit.
unsafe fn split_row<V: Lanes, const SIZE: usize, const VECTORS: usize>(
    at: Cursor,
    pixels: usize,
    plane: isize,
) {
    let (length, step) = (pixels * SIZE, 2 * V::WIDTH);
    // SAFETY: each step lies within the row, and starts on a pixel.
    unsafe {
        V::enter(
            #[inline(always)]
            move || {
                for index in 0..length / step {
                    split_vectors::<V, SIZE, VECTORS>(at, index.wrapping_mul(step), plane);
                }
                if !length.is_multiple_of(step) {
                    split_vectors::<V, SIZE, VECTORS>(at, length - step, plane);
                }
            },
        )
    }
}

/// Fills two vectors of each plane, from `byte` on.
#[inline(always)]
unsafe fn split_vectors<V: Lanes, const SIZE: usize, const VECTORS: usize>(
    at: Cursor,
    byte: usize,
    plane: isize,
) {
    // SAFETY: the caller gives both sides.
    unsafe {
        let (src, mut dst) = (at.src.add(byte.wrapping_mul(VECTORS / 2)), at.dst.add(byte));
        for line in 0..(VECTORS * V::WIDTH).div_ceil(CACHE_LINE) {
            prefetch_near((src as usize).wrapping_add(PREFETCH_DISTANCE + line * CACHE_LINE));
        }
        // Each lane takes its own pixels.
        let mut vectors = [V::zero(); VECTORS];
        for (index, vector) in vectors.iter_mut().enumerate() {
            *vector = V::load_lanes(|lane| src.add(LANE * (lane * VECTORS + index)));
        }
        for _ in 0..(2 * LANE / SIZE).ilog2() {
            vectors = zip(vectors, SIZE);
        }
        for channel in 0..VECTORS / 2 {
            let (low, high) = vectors[2 * channel].interleave(vectors[2 * channel + 1], LANE);
            low.store(dst);
            high.store(dst.add(V::WIDTH));
            dst = dst.wrapping_offset(plane);
        }
    }
}

/// Reads a vector of each plane at a time. Those at the ends may overlap their neighbours.
unsafe fn join_row<V: Lanes, const SIZE: usize, const CHANNELS: usize, const STREAM: bool>(
    at: Cursor,
    pixels: usize,
    plane: isize,
) {
    let length = pixels * SIZE;
    let mut byte =
        if STREAM { (at.dst as usize).wrapping_neg() % CACHE_LINE / CHANNELS } else { 0 };
    // SAFETY: each step lies within the row and starts on a pixel, and a streamed one on a line.
    unsafe {
        V::enter(
            #[inline(always)]
            move || {
                for head in (0..byte).step_by(V::WIDTH) {
                    join_vectors::<V, SIZE, CHANNELS, false>(at, head, plane);
                }
                while length - byte >= V::WIDTH {
                    join_vectors::<V, SIZE, CHANNELS, STREAM>(at, byte, plane);
                    byte += V::WIDTH;
                }
                if byte != length {
                    join_vectors::<V, SIZE, CHANNELS, false>(at, length - V::WIDTH, plane);
                }
            },
        )
    }
}

/// Packs a vector of each plane, from `byte` on.
#[inline(always)]
unsafe fn join_vectors<V: Lanes, const SIZE: usize, const CHANNELS: usize, const STREAM: bool>(
    at: Cursor,
    byte: usize,
    plane: isize,
) {
    // SAFETY: the caller gives both sides.
    unsafe {
        let mut vectors = [V::zero(); CHANNELS];
        for (channel, vector) in vectors.iter_mut().enumerate() {
            *vector = V::load(at.src.add(byte).offset(plane * channel as isize));
        }
        for (index, vector) in transpose(transpose(vectors, SIZE), LANE).into_iter().enumerate() {
            let dst = at.dst.add(byte * CHANNELS + V::WIDTH * index);
            if STREAM { vector.stream(dst) } else { vector.store(dst) }
        }
    }
}
