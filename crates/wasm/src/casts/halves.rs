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
    let [unsigned, too_large, exponent, smallest, shift] =
        [0x7fff_ffff, (127 + 16) << 23, 0x7f80_0000, SMALLEST, DROPPED << 23]
            .map(|bits| held(u32x4_splat(bits)));
    let sign = held(u16x8_splat(0x8000));
    let finite = move |magnitude| {
        let magnitude = i32x4_min(magnitude, too_large);
        let power = i32x4_max(v128_and(magnitude, exponent), smallest);
        // Adding a float whose last place is that of the result makes the hardware round.
        let anchor = i32x4_add(power, shift);
        let significand = i32x4_sub(f32x4_add(magnitude, anchor), anchor);
        i32x4_add(significand, u32x4_shr(i32x4_sub(power, smallest), DROPPED))
    };
    move |a, b| {
        let magnitudes = [a, b].map(|v| v128_and(v, unsigned));
        let mut halves = magnitudes.map(finite);
        if v128_any_true(i32x4_gt(i32x4_max(magnitudes[0], magnitudes[1]), exponent)) {
            halves = [0, 1].map(|at| {
                let payload = v128_and(u32x4_shr(magnitudes[at], DROPPED), u32x4_splat(0x3ff));
                let nan = v128_or(payload, u32x4_splat(0x7e00));
                v128_bitselect(nan, halves[at], i32x4_gt(magnitudes[at], exponent))
            });
        }
        // Narrowing saturates, and so keeps the signs.
        v128_or(i16x8_narrow_i32x4(halves[0], halves[1]), v128_and(i16x8_narrow_i32x4(a, b), sign))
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
