//! Copies one of many dense runs through the caches, fetching both sides ahead.
//!
//! One core waits on few misses at once, and the hardware starts afresh at each run and page. Fetching
//! the destination too keeps more of them in flight than memcpy does.

use super::lanes::{self, prefetch_near};
use crate::kernels::lines::CACHE_LINE;
use crate::run::Run;

/// `run` is at least a line long. `coming` is the source to fetch during its last bytes.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
pub unsafe fn copy(run: Run, coming: usize) {
    let Run { dst, src, size } = run;
    let copy_line = |at: usize, wanted: usize| {
        prefetch_near(wanted as *const i8);
        prefetch_near((dst + at).wrapping_add(Run::AHEAD) as *const i8);
        let (to, from) = ((dst + at) as *mut u8, (src + at) as *const u8);
        // SAFETY: the caller gives a valid run, and each line lies within it.
        unsafe {
            let (low, high) = (lanes::load(from, 32), lanes::load(from.add(32), 32));
            lanes::store(to, low);
            lanes::store(to.add(32), high);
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
