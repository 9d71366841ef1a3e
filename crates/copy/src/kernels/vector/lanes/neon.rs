//! NEON, which every arm64 CPU has. `avx2.rs` says what each function does. Instructions that the
//! oldest supported Rust has no name for are written in assembly.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the instructions that its caller vouches for"
)]

use std::arch::aarch64::*;
use std::arch::asm;
use std::mem::transmute;

pub type Vector = [uint8x16_t; 2];

/// Sixteen vectors would fill all 32 registers, and leave none to work in.
pub const HOLDS_SIXTEEN: bool = false;

#[inline(always)]
pub unsafe fn zero() -> Vector {
    [vdupq_n_u8(0); 2]
}

#[inline(always)]
pub unsafe fn load(from: *const u8, bytes: usize) -> Vector {
    match bytes {
        4 => [vreinterpretq_u8_u32(vdupq_n_u32(from.cast::<u32>().read_unaligned())); 2],
        8 => [vcombine_u8(vld1_u8(from), vdup_n_u8(0)); 2],
        16 => [vld1q_u8(from); 2],
        _ => load_lanes(from, from.add(16)),
    }
}

#[inline(always)]
pub unsafe fn load_lanes(low: *const u8, high: *const u8) -> Vector {
    [vld1q_u8(low), vld1q_u8(high)]
}

#[inline(always)]
pub unsafe fn both_lanes(bytes: &[u8; 16]) -> Vector {
    load(bytes.as_ptr(), 16)
}

#[inline(always)]
pub unsafe fn low_lane([low, _]: Vector) -> [u8; 16] {
    transmute(low)
}

#[inline(always)]
pub unsafe fn store(to: *mut u8, vector: Vector) {
    store_lanes(to, to.add(16), vector)
}

#[inline(always)]
pub unsafe fn store_lanes(low: *mut u8, high: *mut u8, vector: Vector) {
    vst1q_u8(low, vector[0]);
    vst1q_u8(high, vector[1]);
}

#[inline(always)]
pub unsafe fn stream(to: *mut u8, [low, high]: Vector) {
    asm!(
        "stnp {:q}, {:q}, [{}]",
        in(vreg) low,
        in(vreg) high,
        in(reg) to,
        options(nostack, preserves_flags),
    )
}

/// Only pairs of registers have a streaming store, so these are ordinary ones.
#[inline(always)]
pub unsafe fn stream_lanes(low: *mut u8, high: *mut u8, vector: Vector) {
    store_lanes(low, high, vector)
}

#[inline(always)]
pub unsafe fn stream_word<const BYTES: usize>(to: *mut u8, from: *const u8) {
    to.copy_from_nonoverlapping(from, BYTES)
}

/// A streaming store is ordered as any other is.
#[inline(always)]
pub unsafe fn fence() {}

#[inline(always)]
pub unsafe fn shuffle(vector: Vector, picks: Vector) -> Vector {
    [vqtbl1q_u8(vector[0], picks[0]), vqtbl1q_u8(vector[1], picks[1])]
}

#[inline(always)]
pub unsafe fn or(a: Vector, b: Vector) -> Vector {
    [vorrq_u8(a[0], b[0]), vorrq_u8(a[1], b[1])]
}

#[inline(always)]
unsafe fn zip<const SIZE: usize>(a: uint8x16_t, b: uint8x16_t) -> [uint8x16_t; 2] {
    macro_rules! as_items {
        ($to:ident, $first:ident, $second:ident, $back:ident) => {
            [$back($first($to(a), $to(b))), $back($second($to(a), $to(b)))]
        };
    }
    match SIZE {
        1 => [vzip1q_u8(a, b), vzip2q_u8(a, b)],
        2 => as_items!(vreinterpretq_u16_u8, vzip1q_u16, vzip2q_u16, vreinterpretq_u8_u16),
        4 => as_items!(vreinterpretq_u32_u8, vzip1q_u32, vzip2q_u32, vreinterpretq_u8_u32),
        _ => as_items!(vreinterpretq_u64_u8, vzip1q_u64, vzip2q_u64, vreinterpretq_u8_u64),
    }
}

#[inline(always)]
pub unsafe fn interleave<const SIZE: usize>(a: Vector, b: Vector) -> (Vector, Vector) {
    pair_lanes(zip::<SIZE>(a[0], b[0]), zip::<SIZE>(a[1], b[1]))
}

#[inline(always)]
pub unsafe fn pair_lanes(a: Vector, b: Vector) -> (Vector, Vector) {
    ([a[0], b[0]], [a[1], b[1]])
}

#[inline(always)]
pub unsafe fn widen_halves(to: *mut f32, from: *const u16) {
    let (low, high);
    asm!(
        "fcvtl {low:v}.4s, {halves:v}.4h",
        "fcvtl2 {high:v}.4s, {halves:v}.8h",
        halves = in(vreg) vld1q_u8(from.cast()),
        low = out(vreg) low,
        high = lateout(vreg) high,
        options(pure, nomem, nostack),
    );
    store(to.cast(), [low, high])
}

#[inline(always)]
pub unsafe fn narrow_to_halves(to: *mut u16, from: *const f32) {
    let [low, high] = load(from.cast(), 32);
    let halves;
    asm!(
        "fcvtn {halves:v}.4h, {low:v}.4s",
        "fcvtn2 {halves:v}.8h, {high:v}.4s",
        low = in(vreg) low,
        high = in(vreg) high,
        halves = out(vreg) halves,
        options(pure, nomem, nostack),
    );
    vst1q_u8(to.cast(), halves)
}

#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch is only a hint, and never faults.
    unsafe {
        asm!("prfm pldl2keep, [{}]", in(reg) address, options(nomem, nostack, preserves_flags))
    }
}

#[inline(always)]
pub fn prefetch_near(address: *const i8) {
    let address = address as usize;
    // SAFETY: a prefetch is only a hint, and never faults.
    unsafe {
        asm!("prfm pldl1keep, [{}]", in(reg) address, options(nomem, nostack, preserves_flags))
    }
}
