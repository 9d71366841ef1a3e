//! How many threads a copy may use.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Remembers a value that is not 0. Unlike a `OnceLock`, it cannot be left locked by a fork.
fn remember(slot: &AtomicUsize, find: fn() -> usize) -> usize {
    if slot.load(Relaxed) == 0 {
        slot.store(find(), Relaxed);
    }
    slot.load(Relaxed)
}

/// How many threads a large copy uses: one a core, capped by `STRIDED_NUM_THREADS` as it was at the
/// first call. A value that is not a positive integer is ignored.
pub fn thread_count() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    remember(&COUNT, || capped(cores(), std::env::var("STRIDED_NUM_THREADS").ok().as_deref()))
}

thread_local! {
    static LEAVES_A_CORE_FREE: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, whose copies leave one core idle. With every core busy, a thread that must stay
/// responsive, such as an event loop, waits out a time slice whenever it wakes.
pub fn leaving_a_core_free<T>(work: impl FnOnce() -> T) -> T {
    let before = LEAVES_A_CORE_FREE.replace(true);
    let result = work();
    LEAVES_A_CORE_FREE.set(before);
    result
}

/// How many of `threads` the calling thread may use.
#[inline]
pub fn usable(threads: usize) -> usize {
    if LEAVES_A_CORE_FREE.get() { threads.min(cores() - 1).max(1) } else { threads }
}

fn cores() -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    remember(&COUNT, || std::thread::available_parallelism().map_or(1, usize::from))
}

pub fn capped(cores: usize, cap: Option<&str>) -> usize {
    let cap = cap.and_then(|text| text.trim().parse().ok()).filter(|&cap| cap > 0);
    cores.min(cap.unwrap_or(cores))
}
