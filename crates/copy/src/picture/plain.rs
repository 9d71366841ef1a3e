//! The two passes of a resize as plain loops, under the terms of `passes.rs`.

#![allow(unsafe_op_in_unsafe_fn, reason = "each body does what its caller vouches for")]

use super::passes::{Columns, FRACTION};

unsafe fn weighted(from: *const u8, step: usize, weights: *const i16, taps: usize) -> u8 {
    let half = |at: usize| i32::from(weights.add(at).read_unaligned());
    let total = (0..taps).fold(1_i32 << (FRACTION - 1), |total, tap| {
        let weight = half(tap).wrapping_add(half(taps + tap) << 16);
        total.wrapping_add(weight.wrapping_mul(from.add(tap * step).read().into()))
    });
    (total >> FRACTION).clamp(0, 255) as u8
}

/// Resizes one row.
pub unsafe fn across(to: *mut u8, from: *const u8, columns: &Columns) {
    let Columns { starts, weights, taps, count, channels, step, is_reversed } = *columns;
    for x in 0..count {
        let window = from.wrapping_add(starts.add(x).read() as usize * step);
        for channel in 0..channels {
            let byte = if is_reversed { channels - 1 - channel } else { channel };
            let value = weighted(window.add(byte), step, weights.add(2 * taps * x), taps);
            to.add(x * channels + channel).write(value);
        }
    }
}

pub unsafe fn down(
    to: *mut u8,
    (from, pitch): (*const u8, usize),
    bytes: usize,
    (weights, taps): (*const i16, usize),
) {
    for at in 0..bytes {
        to.add(at).write(weighted(from.add(at), pitch, weights, taps));
    }
}
