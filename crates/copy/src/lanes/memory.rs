//! Prefetches and short streaming stores, which every CPU of an architecture has.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

pub const CACHE_LINE: usize = 64;

/// Sixteen bytes in a register.
#[cfg(target_arch = "x86_64")]
pub type Lane = __m128i;
#[cfg(target_arch = "aarch64")]
pub type Lane = std::arch::aarch64::uint8x16_t;
#[cfg(target_arch = "wasm32")]
pub type Lane = core::arch::wasm32::v128;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "wasm32")))]
pub type Lane = u128;

/// Stores at a multiple of 16, around the caches if the CPU can.
#[inline(always)]
pub unsafe fn stream_lane(to: *mut u8, lane: Lane) {
    #[cfg(target_arch = "x86_64")]
    _mm_stream_si128(to.cast(), lane);
    #[cfg(not(target_arch = "x86_64"))]
    to.cast::<Lane>().write(lane);
}

/// The same, for 8 bytes at a multiple of 8.
#[inline(always)]
pub unsafe fn stream_word(to: *mut u8, word: i64) {
    #[cfg(target_arch = "x86_64")]
    _mm_stream_si64(to.cast(), word);
    #[cfg(not(target_arch = "x86_64"))]
    to.cast::<i64>().write(word);
}

/// Orders the stores that went around the caches before any later one. arm64 does that unasked.
#[inline(always)]
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction.
    unsafe {
        _mm_sfence()
    }
}

macro_rules! hint {
    ($address:expr, $x86:ident, $arm:literal) => {{
        let _address: usize = $address;
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch is only a hint, and never faults.
        unsafe {
            _mm_prefetch::<$x86>(_address as *const i8)
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as above.
        unsafe {
            std::arch::asm!($arm, in(reg) _address, options(nomem, nostack, preserves_flags))
        }
    }};
}

/// Asks for the line at `address` to be brought into the second-level cache.
#[inline(always)]
pub fn prefetch(address: usize) {
    hint!(address, _MM_HINT_T1, "prfm pldl2keep, [{}]")
}

/// Like [`prefetch`], into the first-level cache.
#[inline(always)]
pub fn prefetch_near(address: usize) {
    hint!(address, _MM_HINT_T0, "prfm pldl1keep, [{}]")
}
