//! Many dense runs of bytes, which are each too short to be shared out or streamed alone.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::kernels::{CACHE_LINE, Kernels};
use crate::plan::Plan;
use crate::pool;
use crate::run::Run;
use crate::settings::{Settings, is_amd};

/// The bytes that a thread takes on at a time.
const SHARE_BYTES: usize = 256 << 10;

/// Runs `work` on ranges that make up `0..count`, on as many threads as `bytes` in all are worth.
pub fn share_out(count: usize, bytes: usize, work: impl Fn(Range<usize>) + Sync) {
    let threads = Settings::current().threads_for(bytes);
    if threads == 1 {
        return work(0..count);
    }
    let (share, next) = (count.div_ceil(bytes / SHARE_BYTES), AtomicUsize::new(0));
    let take_shares = || {
        while let Some(start) = Some(next.fetch_add(share, Relaxed)).filter(|&start| start < count)
        {
            work(start..count.min(start + share));
        }
    };
    pool::share(threads - 1, &take_shares, take_shares);
}

impl Run {
    /// Whether to write so many bytes of runs around the caches. One Intel core streams slowly, so
    /// there ordinary stores that are fetched ahead keep up for longer.
    pub(crate) fn are_streamed(settings: &Settings, bytes: usize) -> bool {
        settings.streams(if is_amd() { bytes } else { bytes / 4 })
    }

    /// With `streams`, it is written around the caches unless that would mostly be parts of lines.
    /// `coming` is the source of the run that is [`Self::lead`] later.
    #[inline]
    pub(crate) unsafe fn copy(self, coming: usize, kernels: &mut Kernels, streams: bool) {
        let Self { dst, src, size } = self;
        // SAFETY: the caller gives two valid runs that share no byte.
        unsafe {
            if streams && (size >= 16 * CACHE_LINE || (size | dst).is_multiple_of(CACHE_LINE)) {
                kernels.stream(&Plan::single(dst, src, size), None);
            } else {
                kernels.copy_run(self, coming);
            }
        }
    }
}

/// Copies them all, in any order.
///
/// # Safety
/// Each is valid and not empty, and no destination shares a byte with any other side.
pub unsafe fn copy_runs(runs: &[Run]) {
    let (settings, bytes) = (Settings::current(), runs.iter().map(|run| run.size).sum());
    let streams = Run::are_streamed(&settings, bytes);
    share_out(runs.len(), bytes, |share| {
        let mut kernels = Kernels::new(&settings);
        for at in share {
            let run = runs[at];
            let coming = runs.get(at + Run::lead(run.size)).unwrap_or(&run).src;
            // SAFETY: the caller's promise.
            unsafe { run.copy(coming, &mut kernels, streams) };
        }
    });
}
