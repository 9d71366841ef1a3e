//! WebAssembly SIMD.

use core::arch::wasm32::*;

use super::memory::Lane;
use super::vector::{Vector, lane_of};

impl Vector for v128 {
    #[inline(always)]
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self {
        lane(0)
    }

    /// V8 builds a constant that it can see again at each use.
    #[inline(always)]
    unsafe fn constant<Bytes>(bytes: Bytes) -> Self {
        core::hint::black_box(lane_of(bytes))
    }

    #[inline(always)]
    unsafe fn shuffle(self, picks: Self) -> Self {
        i8x16_swizzle(self, picks)
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        v128_or(self, other)
    }

    #[inline(always)]
    unsafe fn interleave(self, b: Self, size: usize) -> (Self, Self) {
        match size {
            1 => (
                i8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(self, b),
                i8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(
                    self, b,
                ),
            ),
            2 => (
                i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(self, b),
                i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(self, b),
            ),
            4 => (i32x4_shuffle::<0, 4, 1, 5>(self, b), i32x4_shuffle::<2, 6, 3, 7>(self, b)),
            8 => (i64x2_shuffle::<0, 2>(self, b), i64x2_shuffle::<1, 3>(self, b)),
            _ => (self, b),
        }
    }

    #[inline(always)]
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self {
        match (size, signed) {
            (1, true) => i8x16_narrow_i16x8(self, other),
            (1, false) => u8x16_narrow_i16x8(self, other),
            (_, true) => i16x8_narrow_i32x4(self, other),
            (_, false) => u16x8_narrow_i32x4(self, other),
        }
    }

    #[inline(always)]
    unsafe fn add(self, other: Self, size: usize) -> Self {
        if size == 2 { i16x8_add(self, other) } else { i32x4_add(self, other) }
    }

    #[inline(always)]
    unsafe fn shift_left(self, bits: i32) -> Self {
        i32x4_shl(self, bits as u32)
    }

    #[inline(always)]
    unsafe fn shift_right(self, bits: i32, size: usize) -> Self {
        if size == 2 { i16x8_shr(self, bits as u32) } else { i32x4_shr(self, bits as u32) }
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        u8x16_max(self, other)
    }

    #[inline(always)]
    unsafe fn dot(self, other: Self) -> Self {
        i32x4_dot_i16x8(self, other)
    }

    #[inline(always)]
    unsafe fn multiply_fractions(self, other: Self) -> Self {
        i16x8_q15mulr_sat(self, other)
    }
}
