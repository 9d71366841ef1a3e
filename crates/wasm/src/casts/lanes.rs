//! Moves a block's values to and from lanes of 32 bits. Narrowing saturates signed values.

use core::arch::wasm32::*;

use crate::vector::{held, join, split, zip};

/// If the compiler saw that the zeros are so, it would go on to convert the lanes to floats as
/// unsigned, which takes x86 eight instructions.
#[inline(always)]
pub fn from_uint16() -> impl Fn([v128; 2]) -> [v128; 4] {
    let zero = held(u32x4_splat(0));
    move |block| split(block, |v| zip::<2>(v, zero))
}

#[inline(always)]
pub fn from_int16(block: [v128; 2]) -> [v128; 4] {
    split(block, |v| [i32x4_extend_low_i16x8(v), i32x4_extend_high_i16x8(v)])
}

#[inline(always)]
pub fn from_uint8() -> impl Fn([v128; 1]) -> [v128; 4] {
    let (zero, widen) = (held(u32x4_splat(0)), from_uint16());
    move |[v]| widen(zip::<1>(v, zero))
}

#[inline(always)]
pub fn from_int8([v]: [v128; 1]) -> [v128; 4] {
    from_int16([i16x8_extend_low_i8x16(v), i16x8_extend_high_i8x16(v)])
}

#[inline(always)]
pub fn low_words(block: [v128; 8]) -> [v128; 4] {
    join(block, |a, b| i32x4_shuffle::<0, 2, 4, 6>(a, b))
}

#[inline(always)]
pub fn to_uint16(block: [v128; 4]) -> [v128; 2] {
    join(block, |a, b| u16x8_narrow_i32x4(a, b))
}

#[inline(always)]
pub fn to_int16(block: [v128; 4]) -> [v128; 2] {
    join(block, |a, b| i16x8_narrow_i32x4(a, b))
}

#[inline(always)]
pub fn to_uint8(block: [v128; 4]) -> [v128; 1] {
    join(to_int16(block), |a, b| u8x16_narrow_i16x8(a, b))
}

#[inline(always)]
pub fn to_int8(block: [v128; 4]) -> [v128; 1] {
    join(to_int16(block), |a, b| i8x16_narrow_i16x8(a, b))
}

#[inline(always)]
pub fn to_floats(block: [v128; 4]) -> [v128; 4] {
    block.map(|v| f32x4_convert_i32x4(v))
}
