//! AVX-512, as every CPU since Skylake's Xeons has it.

#![allow(clippy::incompatible_msrv, reason = "the build script leaves this out on an older Rust")]

use std::arch::x86_64::*;

use super::avx2::Avx2;
use super::full::Lanes;
use super::memory::Lane;
use super::vector::Vector;

pub type Avx512 = __m512i;

impl Vector for Avx512 {
    #[inline]
    #[target_feature(enable = "avx2,f16c,avx512f,avx512bw,avx512dq,avx512vl")]
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output {
        work()
    }

    #[inline(always)]
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self {
        let two = _mm512_inserti32x4::<1>(_mm512_castsi128_si512(lane(0)), lane(1));
        _mm512_inserti32x4::<3>(_mm512_inserti32x4::<2>(two, lane(2)), lane(3))
    }

    #[inline(always)]
    unsafe fn shuffle(self, picks: Self) -> Self {
        _mm512_shuffle_epi8(self, picks)
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        _mm512_or_si512(self, other)
    }

    #[inline(always)]
    unsafe fn interleave(self, b: Self, size: usize) -> (Self, Self) {
        match size {
            1 => (_mm512_unpacklo_epi8(self, b), _mm512_unpackhi_epi8(self, b)),
            2 => (_mm512_unpacklo_epi16(self, b), _mm512_unpackhi_epi16(self, b)),
            4 => (_mm512_unpacklo_epi32(self, b), _mm512_unpackhi_epi32(self, b)),
            8 => (_mm512_unpacklo_epi64(self, b), _mm512_unpackhi_epi64(self, b)),
            _ => (
                _mm512_permutex2var_epi64(self, _mm512_setr_epi64(0, 1, 8, 9, 2, 3, 10, 11), b),
                _mm512_permutex2var_epi64(self, _mm512_setr_epi64(4, 5, 12, 13, 6, 7, 14, 15), b),
            ),
        }
    }

    #[inline(always)]
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self {
        match (size, signed) {
            (1, true) => _mm512_packs_epi16(self, other),
            (1, false) => _mm512_packus_epi16(self, other),
            (_, true) => _mm512_packs_epi32(self, other),
            (_, false) => _mm512_packus_epi32(self, other),
        }
    }

    #[inline(always)]
    unsafe fn add(self, other: Self, size: usize) -> Self {
        if size == 2 { _mm512_add_epi16(self, other) } else { _mm512_add_epi32(self, other) }
    }

    #[inline(always)]
    unsafe fn shift_left(self, bits: i32) -> Self {
        _mm512_sll_epi32(self, _mm_cvtsi32_si128(bits))
    }

    #[inline(always)]
    unsafe fn shift_right(self, bits: i32, size: usize) -> Self {
        let bits = _mm_cvtsi32_si128(bits);
        if size == 2 { _mm512_sra_epi16(self, bits) } else { _mm512_sra_epi32(self, bits) }
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        _mm512_max_epu8(self, other)
    }

    #[inline(always)]
    unsafe fn dot(self, other: Self) -> Self {
        _mm512_madd_epi16(self, other)
    }

    #[inline(always)]
    unsafe fn multiply_fractions(self, other: Self) -> Self {
        _mm512_mulhrs_epi16(self, other)
    }
}

impl Lanes for Avx512 {
    #[inline(always)]
    unsafe fn stream(self, to: *mut u8) {
        _mm512_stream_si512(to.cast(), self)
    }

    /// As with AVX2.
    #[inline(always)]
    unsafe fn truncate(self, signed: bool) -> Self {
        let floats = _mm512_castsi512_ps(self);
        let kept = if signed { _mm512_cmp_ps_mask::<_CMP_ORD_Q>(floats, floats) } else { !0 };
        _mm512_maskz_cvttps_epi32(kept, _mm512_min_ps(_mm512_set1_ps(65536.0), floats))
    }

    #[inline(always)]
    unsafe fn narrow_to_halves(from: *const u8) -> Lane {
        Avx2::narrow_to_halves(from)
    }

    #[inline(always)]
    unsafe fn widen_halves(to: *mut u8, halves: Lane) {
        Avx2::widen_halves(to, halves)
    }
}
