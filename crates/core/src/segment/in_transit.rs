//! Keeps the segments whose holders are gone, and whose descriptors are still on their way.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::mapped::Mapped;

/// A descriptor is taken for lost when neither it nor an earlier one has been opened for this long.
const PATIENCE: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_millis(10);
/// Looking at the segments takes at most this share of the time.
const TIME_SHARE: u32 = 20;

struct Waiting {
    /// By the order in which they were described, each with the time at which it is given up.
    segments: BTreeMap<u64, (Mapped, Instant)>,
    is_watched: bool,
}

static WAITING: Mutex<Waiting> =
    Mutex::new(Waiting { segments: BTreeMap::new(), is_watched: false });

fn waiting() -> MutexGuard<'static, Waiting> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Keeps `segment` until its descriptors have been opened. `turn` is its place among all descriptors.
pub fn keep(turn: u64, segment: Mapped) {
    let mut waiting = waiting();
    waiting.segments.insert(turn, (segment, Instant::now() + PATIENCE));
    if !waiting.is_watched {
        let builder = thread::Builder::new().name("strided-segments".into());
        waiting.is_watched = builder.spawn(watch).is_ok();
    }
}

/// Removes the segments that have been opened or given up, as of `now`.
pub fn remove_done(now: Instant) {
    let mut has_progress = false;
    waiting().segments.retain(|_, (segment, deadline)| {
        let is_awaited = segment.is_awaited();
        has_progress |= !is_awaited;
        if has_progress {
            *deadline = now + PATIENCE;
        }
        is_awaited && now < *deadline
    });
}

fn watch() {
    loop {
        let started = Instant::now();
        remove_done(started);
        let mut waiting = waiting();
        if waiting.segments.is_empty() {
            waiting.is_watched = false;
            return;
        }
        drop(waiting);
        thread::sleep(SHORTEST_PAUSE.max(started.elapsed() * TIME_SHARE));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Backing;
    use crate::shared::{allocate, open};

    fn described_and_dropped() -> String {
        let allocation = allocate(8).unwrap();
        let Backing::Shared(segment) = allocation.backing() else { unreachable!() };
        segment.describe().unwrap().into()
    }

    #[test]
    fn a_descriptor_is_given_up_only_when_the_earlier_ones_stand_still() {
        let [lost, opened, queued] = [(); 3].map(|()| described_and_dropped());
        let names = || -> Vec<String> {
            waiting().segments.values().map(|(kept, _)| kept.name.clone()).collect()
        };
        assert_eq!(names(), [&*lost, &*opened, &*queued]);
        // The watcher must not be the one to see the opening.
        let held = waiting().segments.split_off(&0);
        while waiting().is_watched {
            thread::yield_now();
        }
        waiting().segments = held;

        open(&opened).unwrap();
        let late = Instant::now() + PATIENCE;
        remove_done(late);
        assert_eq!(names(), [&*queued]);
        remove_done(late + PATIENCE);
        assert!(open(&queued).is_err());
    }
}
