//! Decides whether helpers are worth waking. That takes tens of microseconds, so a copy of middling
//! size gains from them only as one of a series, through which they stay awake.

use std::cell::Cell;
use std::time::{Duration, Instant};

/// How long a helper stays awake after its work.
pub const AWAKE_TIME: Duration = Duration::from_micros(50);

/// The bytes that repay waking a thread for one copy.
const BYTES_PER_WAKING: usize = 1 << 20;

/// A series starts when this many copies have each followed closely on another.
const SERIES: u8 = 3;

thread_local! {
    /// When this thread's last copy ended, and how many came closely before it.
    static LAST: Cell<(Option<Instant>, u8)> = const { Cell::new((None, 0)) };
}

/// How many of `helpers` should share a copy of `bytes`. [`note_end`] must follow it.
pub fn worth_waking(helpers: usize, bytes: usize) -> usize {
    let (end, before) = LAST.get();
    let follows = end.is_some_and(|end| end.elapsed() < AWAKE_TIME);
    let before = if follows { before.saturating_add(1) } else { 0 };
    LAST.set((end, before));
    if before >= SERIES {
        helpers
    } else {
        helpers.min((bytes / BYTES_PER_WAKING).saturating_sub(1))
    }
}

pub fn note_end() {
    LAST.set((Some(Instant::now()), LAST.get().1));
}
