//! The helper threads. They start on first need, sleep soon after their work, and are never joined.
//!
//! A caller works on its own task, and waits only for helpers that have joined it. So a task ends
//! even if every helper is busy or none could start. General pools lack that guarantee, and hang
//! in the child of a fork, which inherits their state but not their threads.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::waking::AWAKE_TIME;

const STACK_BYTES: usize = 512 << 10;

/// How long a caller polls for its helpers before it sleeps: about what sleeping would cost.
const POLLING_TIME: Duration = Duration::from_micros(50);

struct Task<'a> {
    work: &'a (dyn Fn() + Sync),
    /// The helpers inside `work`. It rises only while the task is offered.
    active: AtomicUsize,
    panicked: AtomicBool,
}

struct Offer {
    task: *const Task<'static>,
    places: usize,
}

// SAFETY: a task is `Sync`, and outlives its offer.
unsafe impl Send for Offer {}

#[derive(Default)]
struct State {
    offers: Vec<Offer>,
    helpers: usize,
    /// The helpers that watch for an offer, and the callers that sleep until their helpers leave.
    watching: usize,
    waiting: usize,
}

#[derive(Default)]
struct Pool {
    process: u32,
    state: Mutex<State>,
    /// Counts the offers, for helpers to watch without the lock.
    offers_made: AtomicUsize,
    offered: Condvar,
    left: Condvar,
}

/// Runs `own` here while up to `helpers` other threads each run `work`, and waits for them all.
/// No helper may come, so `own` must be able to do everything.
pub fn share(helpers: usize, work: &(dyn Fn() + Sync), own: impl FnOnce()) {
    let task = Task { work, active: AtomicUsize::new(0), panicked: AtomicBool::new(false) };
    let pool = Pool::of_this_process();
    let guard = OfferGuard { pool, task: &task };
    pool.offer(&task, helpers);
    own();
    drop(guard);
    assert!(!task.panicked.load(Relaxed), "a copy thread panicked");
}

/// Keeps a task alive until its helpers have left, even if the caller unwinds.
struct OfferGuard<'a> {
    pool: &'static Pool,
    task: &'a Task<'a>,
}

impl Drop for OfferGuard<'_> {
    fn drop(&mut self) {
        self.pool.lock().offers.retain(|offer| !std::ptr::addr_eq(offer.task, self.task));
        let busy = || self.task.active.load(Acquire) != 0;
        let start = Instant::now();
        while busy() && start.elapsed() < POLLING_TIME {
            std::hint::spin_loop();
        }
        if busy() {
            let mut state = self.pool.lock();
            state.waiting += 1;
            self.pool
                .left
                .wait_while(state, |_| busy())
                .unwrap_or_else(PoisonError::into_inner)
                .waiting -= 1;
        }
    }
}

impl Pool {
    /// After a fork the parent's pool is abandoned: its lock may be held by a thread that is gone.
    fn of_this_process() -> &'static Self {
        static CURRENT: AtomicPtr<Pool> = AtomicPtr::new(null_mut());
        let process = std::process::id();
        loop {
            let current = CURRENT.load(Acquire);
            // SAFETY: a published pool is never freed.
            if let Some(pool) = unsafe { current.as_ref() }.filter(|pool| pool.process == process) {
                return pool;
            }
            let fresh = Box::into_raw(Box::new(Self { process, ..Self::default() }));
            if CURRENT.compare_exchange(current, fresh, AcqRel, Acquire).is_err() {
                // SAFETY: no other thread has seen it.
                drop(unsafe { Box::from_raw(fresh) });
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn offer(&'static self, task: &Task, places: usize) {
        let mut state = self.lock();
        state.offers.push(Offer { task: std::ptr::from_ref(task).cast(), places });
        while state.helpers < places {
            let builder = std::thread::Builder::new().name("strided-copy".into());
            if builder.stack_size(STACK_BYTES).spawn(|| self.help()).is_err() {
                break;
            }
            state.helpers += 1;
        }
        let asleep = places.saturating_sub(state.watching);
        drop(state);
        self.offers_made.fetch_add(1, Relaxed);
        (0..asleep).for_each(|_| self.offered.notify_one());
    }

    /// Waits a little for an offer, without sleeping. Gives the lock again, and whether one was made.
    fn watch<'a>(&'a self, mut state: MutexGuard<'a, State>) -> (MutexGuard<'a, State>, bool) {
        let (seen, start) = (self.offers_made.load(Relaxed), Instant::now());
        let is_offered = || self.offers_made.load(Relaxed) != seen;
        state.watching += 1;
        drop(state);
        while !is_offered() && start.elapsed() < AWAKE_TIME {
            // Whatever else wants this core comes first.
            std::thread::yield_now();
        }
        let mut state = self.lock();
        state.watching -= 1;
        (state, is_offered())
    }

    fn help(&self) {
        let (mut state, mut is_awake) = (self.lock(), true);
        loop {
            let Some(offer) = state.offers.iter_mut().find(|offer| offer.places > 0) else {
                // One that came too late for a copy stays awake too, or it would miss a whole series.
                (state, is_awake) = match is_awake {
                    true => self.watch(state),
                    false => {
                        (self.offered.wait(state).unwrap_or_else(PoisonError::into_inner), true)
                    }
                };
                continue;
            };
            is_awake = true;
            offer.places -= 1;
            // SAFETY: the caller keeps the task while it is offered, and then while it is active.
            let task = unsafe { &*offer.task };
            task.active.fetch_add(1, Relaxed);
            drop(state);
            if catch_unwind(AssertUnwindSafe(task.work)).is_err() {
                task.panicked.store(true, Relaxed);
            }
            task.active.fetch_sub(1, Release);
            // With the lock held, the caller is either asleep or has yet to look at `active`.
            state = self.lock();
            if state.waiting > 0 {
                self.left.notify_all();
            }
        }
    }
}
