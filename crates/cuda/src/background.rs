//! Threads that wait for the GPU, so that neither JavaScript nor libuv's small pool has to.
//!
//! Each queue runs its jobs in order on a thread of its own, which ends once it has been idle for a
//! while. So a slow stream delays only the jobs that concern it.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, LazyLock, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use crate::capture::BesideCaptures;
use crate::context::Context;
use crate::lock::lock;

const IDLE_LIFETIME: Duration = Duration::from_secs(1);

/// A deleter may need a lock that the waiting thread holds, such as Python's, so waits must end.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Queue {
    /// Promises that wait for a stream.
    Waits { context: Context, stream: usize },
    /// Frees of memory ordered on a stream. They run foreign deleters, which promises must not wait for.
    Releases { stream: usize },
    /// Frees that wait for a whole context first, on drivers that cannot mark one with an event.
    ContextWaits,
    /// The driver's own frees, which may wait for the whole device.
    Frees,
}

impl Queue {
    fn is_for_releases(self) -> bool {
        !matches!(self, Self::Waits { .. })
    }
}

type Job = Box<dyn FnOnce() + Send>;

#[derive(Default)]
struct State {
    /// A queue is present for exactly as long as a thread serves it.
    queues: HashMap<Queue, VecDeque<Job>>,
    pending_releases: usize,
}

static STATE: LazyLock<Mutex<State>> = LazyLock::new(Mutex::default);
static SUBMITTED: Condvar = Condvar::new();
static RELEASED: Condvar = Condvar::new();

/// Runs `job` after the earlier jobs of `queue`.
pub fn submit(queue: Queue, job: impl FnOnce() + Send + 'static) {
    let mut state = lock(&STATE);
    state.pending_releases += usize::from(queue.is_for_releases());
    let served = state.queues.contains_key(&queue);
    state.queues.entry(queue).or_default().push_back(Box::new(job));
    drop(state);
    let builder = || thread::Builder::new().name("strided-cuda".into());
    if served {
        SUBMITTED.notify_all();
    } else if builder().spawn(move || serve(queue, IDLE_LIFETIME)).is_err() {
        serve(queue, Duration::ZERO);
    }
}

fn serve(queue: Queue, linger: Duration) {
    let _beside = BesideCaptures::new();
    loop {
        let is_empty = |state: &mut State| state.queues.get(&queue).is_some_and(VecDeque::is_empty);
        let waited = SUBMITTED.wait_timeout_while(lock(&STATE), linger, is_empty);
        let (mut state, _) = waited.unwrap_or_else(PoisonError::into_inner);
        let Some(job) = state.queues.get_mut(&queue).and_then(VecDeque::pop_front) else {
            state.queues.remove(&queue);
            return;
        };
        drop(state);
        // The jobs behind this one must run whatever it does.
        let _ = catch_unwind(AssertUnwindSafe(job));
        if queue.is_for_releases() {
            lock(&STATE).pending_releases -= 1;
            RELEASED.notify_all();
        }
    }
}

/// Gives the pending frees a chance to finish.
pub fn wait_for_releases() {
    drop(
        RELEASED.wait_timeout_while(lock(&STATE), LONGEST_WAIT, |state| state.pending_releases > 0),
    );
}
