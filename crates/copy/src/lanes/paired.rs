//! Two registers as one vector, so that tests run the kernels at twice the CPU's width.

#[cfg(target_arch = "x86_64")]
use super::avx2::Avx2 as Half;
use super::full::Lanes;
use super::memory::Lane;
#[cfg(target_arch = "aarch64")]
use super::neon::Neon as Half;
use super::vector::{LANE, Vector};

pub type Paired = [Half; 2];

impl Vector for Paired {
    #[inline(always)]
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output {
        Half::enter(work)
    }

    #[inline(always)]
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self {
        [Half::from_lanes(&lane), Half::from_lanes(|index| lane(Half::LANES + index))]
    }

    #[inline(always)]
    unsafe fn shuffle(self, picks: Self) -> Self {
        [self[0].shuffle(picks[0]), self[1].shuffle(picks[1])]
    }

    #[inline(always)]
    unsafe fn or(self, other: Self) -> Self {
        [self[0].or(other[0]), self[1].or(other[1])]
    }

    #[inline(always)]
    unsafe fn interleave(self, other: Self, size: usize) -> (Self, Self) {
        let (a, b) = self[0].interleave(other[0], size);
        let (c, d) = self[1].interleave(other[1], size);
        if size == LANE { ([a, b], [c, d]) } else { ([a, c], [b, d]) }
    }

    #[inline(always)]
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self {
        [self[0].pack(other[0], size, signed), self[1].pack(other[1], size, signed)]
    }

    #[inline(always)]
    unsafe fn add(self, other: Self, size: usize) -> Self {
        [self[0].add(other[0], size), self[1].add(other[1], size)]
    }

    #[inline(always)]
    unsafe fn shift_left(self, bits: i32) -> Self {
        [self[0].shift_left(bits), self[1].shift_left(bits)]
    }

    #[inline(always)]
    unsafe fn shift_right(self, bits: i32, size: usize) -> Self {
        [self[0].shift_right(bits, size), self[1].shift_right(bits, size)]
    }

    #[inline(always)]
    unsafe fn max(self, other: Self) -> Self {
        [self[0].max(other[0]), self[1].max(other[1])]
    }

    #[inline(always)]
    unsafe fn dot(self, other: Self) -> Self {
        [self[0].dot(other[0]), self[1].dot(other[1])]
    }

    #[inline(always)]
    unsafe fn multiply_fractions(self, other: Self) -> Self {
        [self[0].multiply_fractions(other[0]), self[1].multiply_fractions(other[1])]
    }
}

impl Lanes for Paired {
    #[inline(always)]
    unsafe fn stream(self, to: *mut u8) {
        assert!((to as usize).is_multiple_of(Self::WIDTH), "a real vector would fault");
        self[0].stream(to);
        self[1].stream(to.add(Half::WIDTH));
    }

    #[inline(always)]
    unsafe fn truncate(self, signed: bool) -> Self {
        [self[0].truncate(signed), self[1].truncate(signed)]
    }

    #[inline(always)]
    unsafe fn narrow_to_halves(from: *const u8) -> Lane {
        Half::narrow_to_halves(from)
    }

    #[inline(always)]
    unsafe fn widen_halves(to: *mut u8, halves: Lane) {
        Half::widen_halves(to, halves)
    }
}
