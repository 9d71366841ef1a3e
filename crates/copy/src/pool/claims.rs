//! Deals out the numbers under a count.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use smallvec::SmallVec;

/// What is left of one thread's numbers, in a cache line of its own.
#[repr(align(64))]
struct Share {
    next: AtomicUsize,
    end: usize,
}

/// Each thread starts on a share of its own, which keeps the threads apart, and gives each the same
/// memory when a copy is repeated. Then it helps with the others.
pub struct Claims(SmallVec<[Share; 4]>);

impl Claims {
    pub fn new(count: usize, threads: usize) -> Self {
        let edge = |thread: usize| count / threads * thread + thread.min(count % threads);
        Self(
            (0..threads)
                .map(|thread| Share { next: edge(thread).into(), end: edge(thread + 1) })
                .collect(),
        )
    }

    /// The numbers that a thread gets. Long runs come first, and short ones even out the end.
    pub fn of(&self, thread: usize) -> impl Iterator<Item = Range<usize>> {
        let (before, own) = self.0.split_at(thread);
        own.iter().chain(before).flat_map(|share| {
            let end = |first: usize| first + (share.end - first).div_ceil(3);
            let advance = move |first| (first < share.end).then(|| end(first));
            std::iter::from_fn(move || {
                share
                    .next
                    .fetch_update(Relaxed, Relaxed, advance)
                    .ok()
                    .map(|first| first..end(first))
            })
        })
    }
}
