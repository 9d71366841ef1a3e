//! Steps between float32 and the 16-bit floats. They round to nearest, with ties to even.

use core::arch::wasm32::*;

use super::blocks::steps;
use crate::vector::{held, join, split, zip};

/// The float32 exponent of the smallest normal float16, in its place.
const SMALLEST: u32 = (127 - 14) << 23;

/// The bits of a float32 that a float16 lacks.
const DROPPED: u32 = 13;

/// A NaN keeps its payload and becomes quiet, as it does in hardware.
#[inline(always)]
fn widen_float16() -> impl Fn(v128) -> [v128; 2] {
    let [unsigned, largest, infinity, exponent, quiet] =
        [0x7fff, 0x7bff, 0x7c00, 0x7f80, 0x40].map(|bits| held(u16x8_splat(bits)));
    let [rebias, smallest] = [SMALLEST - (1 << 23), SMALLEST].map(|bits| held(u32x4_splat(bits)));
    move |v| {
        let (magnitude, zero) = (v128_and(v, unsigned), u32x4_splat(0));
        let special = v128_or(
            v128_and(i16x8_gt(magnitude, largest), exponent),
            v128_and(i16x8_gt(magnitude, infinity), quiet),
        );
        let tops = zip::<2>(zero, v128_or(v128_xor(v, magnitude), special));
        let magnitudes = zip::<2>(magnitude, zero);
        [0, 1].map(|half| {
            let normal = i32x4_add(i32x4_shl(magnitudes[half], DROPPED), rebias);
            // This takes away the leading 1 that a subnormal lacks, and is the lower only for one.
            let subnormal = f32x4_sub(f32x4_add(normal, normal), smallest);
            v128_or(i32x4_min(normal, subnormal), tops[half])
        })
    }
}

/// A NaN keeps the top of its payload, and becomes quiet.
#[inline(always)]
fn narrow_to_float16() -> impl Fn(v128, v128) -> v128 {
    let [unsigned, exponent, smallest, rebias] =
        [0x7fff_ffff, 0x7f80_0000, SMALLEST, (SMALLEST + (DROPPED << 23)) >> DROPPED]
            .map(|bits| held(u32x4_splat(bits)));
    let [sign, infinity] = [0x8000, 0x7c00].map(|bits| held(u16x8_splat(bits)));
    let shift = held(f32x4_splat((1 << DROPPED) as f32));
    let places = held(u32x4_splat(1 << (32 - DROPPED) | 1));
    let unbounded = move |v| {
        // Adding a float whose last place is that of the result makes the hardware round.
        let anchor = f32x4_mul(i32x4_max(v128_and(v, exponent), smallest), shift);
        let sum = f32x4_add(v128_and(v, unsigned), anchor);
        // The low half of the sum is the significand, and this adds the exponent from the high half.
        i32x4_sub(i32x4_dot_i16x8(sum, places), rebias)
    };
    move |a, b| {
        let mut halves = u16x8_min(i16x8_narrow_i32x4(unbounded(a), unbounded(b)), infinity);
        if v128_any_true(i16x8_eq(halves, infinity)) {
            let [low, high] = [a, b].map(|v| {
                let nan = v128_or(u32x4_shr(i32x4_shl(v, 9), 22), u32x4_splat(0x7e00));
                v128_and(nan, f32x4_ne(v, v))
            });
            halves = v128_or(halves, i16x8_narrow_i32x4(low, high));
        }
        // Narrowing saturates, and so keeps the signs.
        v128_or(halves, v128_and(i16x8_narrow_i32x4(a, b), sign))
    }
}

/// A NaN keeps only its sign.
#[inline(always)]
fn narrow_to_bfloat16() -> impl Fn(v128, v128) -> v128 {
    let [one, under_half] = [1, 0x7fff].map(|bits| held(u32x4_splat(bits)));
    let [sign, nan] = [0x8000, 0x7fc0].map(|bits| held(u16x8_splat(bits)));
    move |a, b| {
        let [low, high] = [a, b].map(|v| {
            let half = i32x4_add(under_half, v128_and(u32x4_shr(v, 16), one));
            i32x4_shr(i32x4_add(v, half), 16)
        });
        let nans = v128_or(v128_and(i16x8_narrow_i32x4(a, b), sign), nan);
        let is_nan = i16x8_narrow_i32x4(f32x4_ne(a, a), f32x4_ne(b, b));
        v128_bitselect(nans, i16x8_narrow_i32x4(low, high), is_nan)
    }
}

steps! {
    float16_to_float32(): 2 to 4 = {
        let widen = widen_float16();
        move |block| split(block, &widen)
    };
    float32_to_float16(): 4 to 2 = {
        let narrow = narrow_to_float16();
        move |block| join(block, &narrow)
    };
    bfloat16_to_float32(): 2 to 4 = |block| split(block, |v| zip::<2>(u32x4_splat(0), v));
    float32_to_bfloat16(): 4 to 2 = {
        let narrow = narrow_to_bfloat16();
        move |block| join(block, &narrow)
    };
}
