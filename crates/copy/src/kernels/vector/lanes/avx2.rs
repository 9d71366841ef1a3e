//! AVX2 and F16C.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the instructions that its caller vouches for"
)]

use std::arch::x86_64::*;

pub type Vector = __m256i;

/// Whether the registers hold 16 vectors, or spill few enough of them.
pub const HOLDS_SIXTEEN: bool = true;

#[inline(always)]
pub unsafe fn zero() -> Vector {
    _mm256_setzero_si256()
}

/// Loads 4, 8, 16 or 32 bytes. The rest of the vector may hold anything.
#[inline(always)]
pub unsafe fn load(from: *const u8, bytes: usize) -> Vector {
    match bytes {
        4 => _mm256_castsi128_si256(_mm_loadu_si32(from)),
        8 => _mm256_castsi128_si256(_mm_loadu_si64(from)),
        16 => _mm256_castsi128_si256(_mm_loadu_si128(from.cast())),
        _ => _mm256_loadu_si256(from.cast()),
    }
}

#[inline(always)]
pub unsafe fn load_lanes(low: *const u8, high: *const u8) -> Vector {
    _mm256_loadu2_m128i(high.cast(), low.cast())
}

#[inline(always)]
pub unsafe fn both_lanes(bytes: &[u8; 16]) -> Vector {
    _mm256_broadcastsi128_si256(_mm_loadu_si128(bytes.as_ptr().cast()))
}

#[inline(always)]
pub unsafe fn low_lane(vector: Vector) -> [u8; 16] {
    std::mem::transmute(_mm256_castsi256_si128(vector))
}

#[inline(always)]
pub unsafe fn store(to: *mut u8, vector: Vector) {
    _mm256_storeu_si256(to.cast(), vector)
}

/// Stores the low lane first.
#[inline(always)]
pub unsafe fn store_lanes(low: *mut u8, high: *mut u8, vector: Vector) {
    _mm256_storeu2_m128i(high.cast(), low.cast(), vector)
}

/// Stores around the caches, at a multiple of 32.
#[inline(always)]
pub unsafe fn stream(to: *mut u8, vector: Vector) {
    _mm256_stream_si256(to.cast(), vector)
}

/// The same, at two multiples of 16.
#[inline(always)]
pub unsafe fn stream_lanes(low: *mut u8, high: *mut u8, vector: Vector) {
    _mm_stream_si128(low.cast(), _mm256_castsi256_si128(vector));
    _mm_stream_si128(high.cast(), _mm256_extracti128_si256::<1>(vector));
}

/// Copies 8 or 16 bytes around the caches, to a multiple of their number.
#[inline(always)]
pub unsafe fn stream_word<const BYTES: usize>(to: *mut u8, from: *const u8) {
    match BYTES {
        8 => _mm_stream_si64(to.cast(), from.cast::<i64>().read_unaligned()),
        _ => _mm_stream_si128(to.cast(), _mm_loadu_si128(from.cast())),
    }
}

/// Orders the stores that went around the caches before any later one.
#[inline(always)]
pub unsafe fn fence() {
    _mm_sfence()
}

/// Within each lane, the bytes that `picks` numbers; 0x80 gives zero.
#[inline(always)]
pub unsafe fn shuffle(vector: Vector, picks: Vector) -> Vector {
    _mm256_shuffle_epi8(vector, picks)
}

#[inline(always)]
pub unsafe fn or(a: Vector, b: Vector) -> Vector {
    _mm256_or_si256(a, b)
}

/// Within each lane, the items of `a` and `b` by turns: those of the first half, then the second.
#[inline(always)]
pub unsafe fn interleave<const SIZE: usize>(a: Vector, b: Vector) -> (Vector, Vector) {
    match SIZE {
        1 => (_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)),
        2 => (_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)),
        4 => (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)),
        _ => (_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)),
    }
}

/// The two low lanes, and the two high ones.
#[inline(always)]
pub unsafe fn pair_lanes(a: Vector, b: Vector) -> (Vector, Vector) {
    (_mm256_permute2x128_si256::<0x20>(a, b), _mm256_permute2x128_si256::<0x31>(a, b))
}

/// Converts 8 float16s.
#[inline(always)]
pub unsafe fn widen_halves(to: *mut f32, from: *const u16) {
    _mm256_storeu_ps(to, _mm256_cvtph_ps(_mm_loadu_si128(from.cast())))
}

/// Rounds 8 float32s to nearest.
#[inline(always)]
pub unsafe fn narrow_to_halves(to: *mut u16, from: *const f32) {
    _mm_storeu_si128(to.cast(), _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(from)))
}

/// Asks for the line at `address` to be brought into the second-level cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    // SAFETY: a prefetch is only a hint, and never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(address as *const i8) }
}

/// Like [`prefetch`], into the first-level cache.
#[inline(always)]
pub fn prefetch_near(address: *const i8) {
    // SAFETY: a prefetch is only a hint, and never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}
