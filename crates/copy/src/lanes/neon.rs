//! NEON, which every arm64 CPU has. Instructions that the oldest supported Rust has no name for are
//! written in assembly.

use std::arch::aarch64::*;
use std::arch::asm;

use super::full::Lanes;
use super::memory::{CACHE_LINE, Lane};
use super::vector::Vector;

pub type Neon = uint8x16_t;

impl Vector for Neon {
    #[inline(always)]
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self {
        lane(0)
    }

    #[inline(always)]
    unsafe fn shuffle(self, picks: Self) -> Self {
        vqtbl1q_u8(self, picks)
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        vorrq_u8(self, other)
    }

    #[inline(always)]
    unsafe fn interleave(self, b: Self, size: usize) -> (Self, Self) {
        macro_rules! as_items {
            ($to:ident, $first:ident, $second:ident, $back:ident) => {
                ($back($first($to(self), $to(b))), $back($second($to(self), $to(b))))
            };
        }
        match size {
            1 => (vzip1q_u8(self, b), vzip2q_u8(self, b)),
            2 => as_items!(vreinterpretq_u16_u8, vzip1q_u16, vzip2q_u16, vreinterpretq_u8_u16),
            4 => as_items!(vreinterpretq_u32_u8, vzip1q_u32, vzip2q_u32, vreinterpretq_u8_u32),
            8 => as_items!(vreinterpretq_u64_u8, vzip1q_u64, vzip2q_u64, vreinterpretq_u8_u64),
            _ => (self, b),
        }
    }

    #[inline(always)]
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self {
        let (a, b) = (vreinterpretq_s16_u8(self), vreinterpretq_s16_u8(other));
        let (x, y) = (vreinterpretq_s32_u8(self), vreinterpretq_s32_u8(other));
        match (size, signed) {
            (1, true) => vreinterpretq_u8_s8(vqmovn_high_s16(vqmovn_s16(a), b)),
            (1, false) => vqmovun_high_s16(vqmovun_s16(a), b),
            (_, true) => vreinterpretq_u8_s16(vqmovn_high_s32(vqmovn_s32(x), y)),
            (_, false) => vreinterpretq_u8_u16(vqmovun_high_s32(vqmovun_s32(x), y)),
        }
    }

    #[inline(always)]
    unsafe fn add(self, other: Self, size: usize) -> Self {
        match size {
            2 => vreinterpretq_u8_s16(vaddq_s16(
                vreinterpretq_s16_u8(self),
                vreinterpretq_s16_u8(other),
            )),
            _ => vreinterpretq_u8_s32(vaddq_s32(
                vreinterpretq_s32_u8(self),
                vreinterpretq_s32_u8(other),
            )),
        }
    }

    #[inline(always)]
    unsafe fn shift_left(self, bits: i32) -> Self {
        vreinterpretq_u8_s32(vshlq_s32(vreinterpretq_s32_u8(self), vdupq_n_s32(bits)))
    }

    #[inline(always)]
    unsafe fn shift_right(self, bits: i32, size: usize) -> Self {
        match size {
            2 => vreinterpretq_u8_s16(vshlq_s16(
                vreinterpretq_s16_u8(self),
                vdupq_n_s16(-bits as i16),
            )),
            _ => vreinterpretq_u8_s32(vshlq_s32(vreinterpretq_s32_u8(self), vdupq_n_s32(-bits))),
        }
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        vmaxq_u8(self, other)
    }

    #[inline(always)]
    unsafe fn dot(self, other: Self) -> Self {
        let (a, b) = (vreinterpretq_s16_u8(self), vreinterpretq_s16_u8(other));
        let low = vmull_s16(vget_low_s16(a), vget_low_s16(b));
        vreinterpretq_u8_s32(vpaddq_s32(low, vmull_high_s16(a, b)))
    }

    #[inline(always)]
    unsafe fn multiply_fractions(self, other: Self) -> Self {
        vreinterpretq_u8_s16(vqrdmulhq_s16(vreinterpretq_s16_u8(self), vreinterpretq_s16_u8(other)))
    }
}

impl Lanes for Neon {
    /// Only pairs of registers have a streaming store, so this is an ordinary one.
    #[inline(always)]
    unsafe fn stream(self, to: *mut u8) {
        self.store(to)
    }

    #[inline(always)]
    unsafe fn stream_line(to: *mut u8, from: *const u8) {
        for byte in [0, CACHE_LINE / 2] {
            asm!(
                "stnp {:q}, {:q}, [{}]",
                in(vreg) Self::load(from.add(byte)),
                in(vreg) Self::load(from.add(byte + 16)),
                in(reg) to.add(byte),
                options(nostack, preserves_flags),
            )
        }
    }

    #[inline(always)]
    unsafe fn truncate(self, _signed: bool) -> Self {
        vreinterpretq_u8_s32(vcvtq_s32_f32(vreinterpretq_f32_u8(self)))
    }

    #[inline(always)]
    unsafe fn narrow_to_halves(from: *const u8) -> Lane {
        let halves;
        asm!(
            "fcvtn {halves:v}.4h, {low:v}.4s",
            "fcvtn2 {halves:v}.8h, {high:v}.4s",
            low = in(vreg) Self::load(from),
            high = in(vreg) Self::load(from.add(16)),
            halves = out(vreg) halves,
            options(pure, nomem, nostack),
        );
        halves
    }

    #[inline(always)]
    unsafe fn widen_halves(to: *mut u8, halves: Lane) {
        let (low, high): (Self, Self);
        asm!(
            "fcvtl {low:v}.4s, {halves:v}.4h",
            "fcvtl2 {high:v}.4s, {halves:v}.8h",
            halves = in(vreg) halves,
            low = out(vreg) low,
            high = lateout(vreg) high,
            options(pure, nomem, nostack),
        );
        low.store(to);
        high.store(to.add(16));
    }
}
