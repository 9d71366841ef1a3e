//! Steps between integers, which wrap unless they are named for clamping, and to booleans.

use core::arch::wasm32::*;

use super::blocks::steps;
use super::lanes;
use crate::vector::{held, split, zip};

#[inline(always)]
fn masked(bits: u32) -> impl Fn([v128; 4]) -> [v128; 4] {
    let mask = held(u32x4_splat(bits));
    move |block| block.map(|v| v128_and(v, mask))
}

#[inline(always)]
pub fn nonzero() -> impl Fn([v128; 1]) -> [v128; 1] {
    let one = held(u8x16_splat(1));
    move |[v]| [u8x16_min(v, one)]
}

steps! {
    uint8_to_int32(): 1 to 4 = lanes::from_uint8();
    int8_to_int32(): 1 to 4 = lanes::from_int8;
    uint16_to_int32(): 2 to 4 = lanes::from_uint16();
    int16_to_int32(): 2 to 4 = lanes::from_int16;
    int64_to_int32(): 8 to 4 = lanes::low_words;

    int32_to_int64(): 4 to 8 = |block| split(block, |v| zip::<4>(v, i32x4_shr(v, 31)));
    uint32_to_int64(): 4 to 8 = |block| split(block, |v| zip::<4>(v, u32x4_splat(0)));
    int32_to_int16(): 4 to 2 = {
        let low = masked(0xffff);
        move |block| lanes::to_uint16(low(block))
    };
    int32_to_int8(): 4 to 1 = {
        let low = masked(0xff);
        move |block| lanes::to_uint8(low(block))
    };

    clamp_to_uint8(): 4 to 1 = lanes::to_uint8;
    clamp_to_int8(): 4 to 1 = lanes::to_int8;
    clamp_to_uint16(): 4 to 2 = lanes::to_uint16;
    clamp_to_int16(): 4 to 2 = lanes::to_int16;

    int8_to_bool(): 1 to 1 = nonzero();
}
