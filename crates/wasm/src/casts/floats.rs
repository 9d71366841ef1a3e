//! Steps to and from float32 and float64. A float becomes an integer by saturating, and NaN gives 0.

use core::arch::wasm32::*;

use super::blocks::steps;
use super::integers::nonzero;
use super::lanes;
use crate::vector::{held, join, split, zip};

/// float32s near this are a whole number apart, so adding it rounds, and leaves that in the low bits.
const ANCHOR: f32 = (3 << 22) as f32;

/// From float32 to integers of 8 or 16 bits, more quickly than the instruction for this. The anchor
/// leaves a value above 2^22 wrong but large, which is enough for `saturate`.
#[inline(always)]
pub fn narrow_float32<const TO: usize>(
    lowest: f32,
    rounds: bool,
    saturate: impl Fn([v128; 4]) -> [v128; TO],
) -> impl Fn([v128; 4]) -> [v128; TO] {
    let (floor, anchor) = (held(f32x4_splat(lowest)), held(f32x4_splat(ANCHOR)));
    move |mut block| {
        if lowest < 0.0 {
            block = block.map(|v| v128_and(v, f32x4_eq(v, v)));
        }
        // This gives its first operand for a NaN.
        block = block.map(|v| f32x4_pmax(floor, v));
        if !rounds {
            block = block.map(|v| f32x4_trunc(v));
        }
        saturate(block.map(|v| i32x4_sub(f32x4_add(v, anchor), anchor)))
    }
}

/// From float64 to any 32-bit integer from `lowest` to `highest`.
#[inline(always)]
fn narrow_float64(lowest: f64, highest: f64, rounds: bool) -> impl Fn([v128; 8]) -> [v128; 4] {
    let [floor, ceiling, anchor] =
        [lowest, highest, (3_u64 << 51) as f64].map(|x| held(f64x2_splat(x)));
    let whole = move |v| {
        let v = f64x2_pmin(ceiling, f64x2_pmax(floor, v128_and(v, f64x2_eq(v, v))));
        f64x2_add(if rounds { v } else { f64x2_trunc(v) }, anchor)
    };
    move |block| lanes::low_words(block.map(whole))
}

/// Each half of `v` in the low half, which is what an instruction widens.
#[inline(always)]
fn halves_of(v: v128) -> [v128; 2] {
    [v, zip::<8>(v, v)[1]]
}

/// The float32 `v` as float64. A NaN keeps its payload and becomes quiet, as it does in hardware.
#[inline(always)]
fn promote(v: v128) -> [v128; 2] {
    let (wide, is_nan) = (halves_of(v).map(|half| f64x2_promote_low_f32x4(half)), f32x4_ne(v, v));
    if !v128_any_true(is_nan) {
        return wide;
    }
    let nans = zip::<4>(i32x4_shl(v, 29), v128_or(i32x4_shr(v, 3), u32x4_splat(0x7ff8_0000)));
    let masks = zip::<4>(is_nan, is_nan);
    [0, 1].map(|half| v128_bitselect(nans[half], wide[half], masks[half]))
}

/// The other way. A NaN keeps the top of its payload.
#[inline(always)]
fn demote(a: v128, b: v128, zero: v128) -> v128 {
    // The compiler converts lane by lane unless the zeros are used, and it cannot see that they are zeros.
    let [low, high] = [a, b].map(|v| v128_or(f32x4_demote_f64x2_zero(v), zero));
    let narrow = v128_or(low, i64x2_shuffle::<1, 0>(high, high));
    let is_nan = f32x4_ne(narrow, narrow);
    if !v128_any_true(is_nan) {
        return narrow;
    }
    let payloads = i32x4_shuffle::<0, 2, 4, 6>(u64x2_shr(a, 29), u64x2_shr(b, 29));
    let signs = i32x4_shuffle::<1, 3, 5, 7>(a, b);
    let nans = v128_bitselect(signs, payloads, u32x4_splat(1 << 31));
    v128_bitselect(v128_or(nans, u32x4_splat(0x7fc0_0000)), narrow, is_nan)
}

/// Rounds if asked to, for an instruction that truncates.
#[inline(always)]
fn rounded(block: [v128; 4], rounds: bool) -> [v128; 4] {
    if rounds { block.map(|v| f32x4_nearest(v)) } else { block }
}

steps! {
    uint8_to_float32(): 1 to 4 = {
        let widen = lanes::from_uint8();
        move |block| lanes::to_floats(widen(block))
    };
    int8_to_float32(): 1 to 4 = |block| lanes::to_floats(lanes::from_int8(block));
    uint16_to_float32(): 2 to 4 = {
        let widen = lanes::from_uint16();
        move |block| lanes::to_floats(widen(block))
    };
    int16_to_float32(): 2 to 4 = |block| lanes::to_floats(lanes::from_int16(block));
    uint32_to_float32(): 4 to 4 = |block: [v128; 4]| block.map(|v| f32x4_convert_u32x4(v));
    int32_to_float32(): 4 to 4 = lanes::to_floats;
    float64_to_float32(): 8 to 4 = {
        let zero = held(u32x4_splat(0));
        move |block| join(block, |a, b| demote(a, b, zero))
    };

    uint32_to_float64(): 4 to 8 =
        |block| split(block, |v| halves_of(v).map(|half| f64x2_convert_low_u32x4(half)));
    int32_to_float64(): 4 to 8 =
        |block| split(block, |v| halves_of(v).map(|half| f64x2_convert_low_i32x4(half)));
    float32_to_float64(): 4 to 8 = |block| split(block, promote);

    float32_to_uint8(rounds): 4 to 1 = narrow_float32(0.0, rounds, lanes::to_uint8);
    float32_to_int8(rounds): 4 to 1 = narrow_float32(i8::MIN.into(), rounds, lanes::to_int8);
    float32_to_uint16(rounds): 4 to 2 = narrow_float32(0.0, rounds, lanes::to_uint16);
    float32_to_int16(rounds): 4 to 2 = narrow_float32(i16::MIN.into(), rounds, lanes::to_int16);
    float32_to_uint32(rounds): 4 to 4 =
        |block| rounded(block, rounds).map(|v| u32x4_trunc_sat_f32x4(v));
    float32_to_int32(rounds): 4 to 4 =
        |block| rounded(block, rounds).map(|v| i32x4_trunc_sat_f32x4(v));
    float32_to_bool(): 4 to 1 = {
        let nonzero = nonzero();
        move |block: [v128; 4]| nonzero(lanes::to_int8(block.map(|v| f32x4_ne(v, f32x4_splat(0.0)))))
    };

    float64_to_uint32(rounds): 8 to 4 = narrow_float64(0.0, u32::MAX.into(), rounds);
    float64_to_int32(rounds): 8 to 4 = narrow_float64(i32::MIN.into(), i32::MAX.into(), rounds);
}
