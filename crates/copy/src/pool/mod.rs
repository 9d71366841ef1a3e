//! Shares work among threads.

mod claims;
mod helpers;
mod waking;

use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use claims::Claims;
#[cfg(test)]
pub use helpers::share;
use strided_core::Result;

/// Runs `work` on ranges that make up `0..count`, on up to `threads` threads. They move `bytes` in all.
#[inline]
pub fn deal(count: usize, threads: usize, bytes: usize, work: &(impl Fn(Range<usize>) + Sync)) {
    deal_to(count, threads, bytes, (), || Some(()), |_, _, numbers| work(numbers));
}

/// Like [`deal`], a number at a time, for work that can fail. Gives one of the failures.
pub fn try_deal(
    count: usize,
    threads: usize,
    bytes: usize,
    work: impl Fn(usize) -> Result<()> + Sync,
) -> Result<()> {
    let failure = OnceLock::new();
    deal(count, threads, bytes, &|mut numbers: Range<usize>| {
        if let Err(error) = numbers.try_for_each(&work) {
            _ = failure.set(error);
        }
    });
    failure.into_inner().map_or(Ok(()), Err)
}

/// Like [`deal`], where each thread has a number and a worker. The caller's are 0 and `own`. A helper
/// makes its worker with `start`, and takes no part if that gives none.
#[inline]
pub fn deal_to<Worker>(
    count: usize,
    threads: usize,
    bytes: usize,
    mut own: Worker,
    start: impl Fn() -> Option<Worker> + Sync,
    work: impl Fn(&mut Worker, usize, Range<usize>) + Sync,
) {
    let threads = threads.min(count);
    if threads <= 1 {
        return work(&mut own, 0, 0..count);
    }
    match waking::worth_waking(threads - 1, bytes) {
        0 => work(&mut own, 0, 0..count),
        helpers => {
            let (claims, joined) = (Claims::new(count, helpers + 1), AtomicUsize::new(1));
            let drain = |mut worker: Worker, thread: usize| {
                claims.of(thread).for_each(|numbers| work(&mut worker, thread, numbers))
            };
            let help = || start().map_or((), |worker| drain(worker, joined.fetch_add(1, Relaxed)));
            helpers::share(helpers, &help, || drain(own, 0));
        }
    }
    waking::note_end();
}
