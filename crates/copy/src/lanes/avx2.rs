//! AVX2 and F16C.

use std::arch::x86_64::*;

use super::full::Lanes;
use super::memory::Lane;
use super::vector::Vector;

pub type Avx2 = __m256i;

impl Vector for Avx2 {
    #[inline]
    #[target_feature(enable = "avx2,f16c")]
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self {
        _mm256_setr_m128i(lane(0), lane(1))
    }

    #[inline(always)]
    unsafe fn shuffle(self, picks: Self) -> Self {
        _mm256_shuffle_epi8(self, picks)
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        _mm256_or_si256(self, other)
    }

    #[inline(always)]
    unsafe fn interleave(self, b: Self, size: usize) -> (Self, Self) {
        match size {
            1 => (_mm256_unpacklo_epi8(self, b), _mm256_unpackhi_epi8(self, b)),
            2 => (_mm256_unpacklo_epi16(self, b), _mm256_unpackhi_epi16(self, b)),
            4 => (_mm256_unpacklo_epi32(self, b), _mm256_unpackhi_epi32(self, b)),
            8 => (_mm256_unpacklo_epi64(self, b), _mm256_unpackhi_epi64(self, b)),
            _ => (
                _mm256_permute2x128_si256::<0x20>(self, b),
                _mm256_permute2x128_si256::<0x31>(self, b),
            ),
        }
    }

    #[inline(always)]
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self {
        match (size, signed) {
            (1, true) => _mm256_packs_epi16(self, other),
            (1, false) => _mm256_packus_epi16(self, other),
            (_, true) => _mm256_packs_epi32(self, other),
            (_, false) => _mm256_packus_epi32(self, other),
        }
    }

    #[inline(always)]
    unsafe fn add(self, other: Self, size: usize) -> Self {
        if size == 2 { _mm256_add_epi16(self, other) } else { _mm256_add_epi32(self, other) }
    }

    #[inline(always)]
    unsafe fn shift_left(self, bits: i32) -> Self {
        _mm256_sll_epi32(self, _mm_cvtsi32_si128(bits))
    }

    #[inline(always)]
    unsafe fn shift_right(self, bits: i32, size: usize) -> Self {
        let bits = _mm_cvtsi32_si128(bits);
        if size == 2 { _mm256_sra_epi16(self, bits) } else { _mm256_sra_epi32(self, bits) }
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        _mm256_max_epu8(self, other)
    }

    #[inline(always)]
    unsafe fn dot(self, other: Self) -> Self {
        _mm256_madd_epi16(self, other)
    }

    #[inline(always)]
    unsafe fn multiply_fractions(self, other: Self) -> Self {
        _mm256_mulhrs_epi16(self, other)
    }
}

impl Lanes for Avx2 {
    #[inline(always)]
    unsafe fn stream(self, to: *mut u8) {
        _mm256_stream_si256(to.cast(), self)
    }

    /// The minimum keeps a NaN, which converts to the lowest integer, as whatever is too low does.
    #[inline(always)]
    unsafe fn truncate(self, signed: bool) -> Self {
        let mut floats = _mm256_castsi256_ps(self);
        if signed {
            floats = _mm256_and_ps(floats, _mm256_cmp_ps::<_CMP_ORD_Q>(floats, floats));
        }
        _mm256_cvttps_epi32(_mm256_min_ps(_mm256_set1_ps(65536.0), floats))
    }

    #[inline(always)]
    unsafe fn narrow_to_halves(from: *const u8) -> Lane {
        _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(from.cast()))
    }

    #[inline(always)]
    unsafe fn widen_halves(to: *mut u8, halves: Lane) {
        _mm256_storeu_ps(to.cast(), _mm256_cvtph_ps(halves))
    }
}
