//! Copies one of many dense runs through the caches, fetching both sides ahead.
//!
//! One core waits on few misses at once, and the hardware starts afresh at each run and page. Fetching
//! the destination too keeps more of them in flight than memcpy does.

use std::arch::x86_64::{__m256i, _mm256_loadu_si256, _mm256_storeu_si256};

use super::lookahead::prefetch_near;
use crate::kernels::CACHE_LINE;
use crate::runs::Run;

/// `run` is at least a line long. `coming` is the source to fetch during its last bytes.
#[target_feature(enable = "avx2")]
pub unsafe fn copy(run: Run, coming: usize) {
    let Run { dst, src, size } = run;
    let copy_line = |at: usize, wanted: usize| {
        prefetch_near(wanted as *const i8);
        prefetch_near((dst + at).wrapping_add(Run::AHEAD) as *const i8);
        let (to, from) = ((dst + at) as *mut __m256i, (src + at) as *const __m256i);
        // SAFETY: the caller gives a valid run, and each line lies within it.
        unsafe {
            let (low, high) = (_mm256_loadu_si256(from), _mm256_loadu_si256(from.add(1)));
            _mm256_storeu_si256(to, low);
            _mm256_storeu_si256(to.add(1), high);
        }
    };
    let (turn, last) = (size.saturating_sub(Run::AHEAD), size - CACHE_LINE);
    let mut at = 0;
    while at < turn {
        copy_line(at, src + at + Run::AHEAD);
        at += CACHE_LINE;
    }
    while at < last {
        copy_line(at, coming.wrapping_add(at - turn));
        at += CACHE_LINE;
    }
    copy_line(last, coming.wrapping_add(size - 1 - turn));
}
