//! Threads that start work in the order in which it was queued.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, LazyLock, Mutex, PoisonError};
use std::thread;

use napi::{Error, Result};

use super::number::unique_number;
use crate::interpreter::ThreadState;
use crate::lock::lock;

/// Python's recursion limit assumes a stack as large as a main thread's.
const STACK_BYTES: usize = 16 << 20;

/// The executor of the calls that name none.
static DEFAULT: LazyLock<Arc<Executor>> = LazyLock::new(|| Executor::new(1));
/// For short work that needs the GIL, which a JavaScript thread should not wait for.
pub(super) static CHORES: LazyLock<Arc<Executor>> = LazyLock::new(|| Executor::new(1));
/// Apart from the chores, which run finalizers of any length.
pub(super) static INTERRUPTS: LazyLock<Arc<Executor>> = LazyLock::new(|| Executor::new(1));

thread_local! {
    /// The executors that this JavaScript thread has made.
    static OPEN: RefCell<BTreeMap<i64, Arc<Executor>>> = RefCell::default();
    /// The executor that this thread belongs to.
    static SERVED: OnceCell<Arc<Executor>> = const { OnceCell::new() };
}

/// The queue is searched for needless work when it is this long, or twice what the last search left.
const FEWEST_PRUNED: usize = 64;

pub(super) trait Work: Send + 'static {
    fn perform(self: Box<Self>);

    /// Whether it has been aborted, or done elsewhere. A long call would else leave such work to pile up.
    fn is_needless(&self) -> bool {
        false
    }
}

impl<F: FnOnce() + Send + 'static> Work for F {
    fn perform(self: Box<Self>) {
        self();
    }
}

#[derive(Default)]
struct State {
    queue: VecDeque<Box<dyn Work>>,
    prune_at: usize,
    threads: usize,
    busy: usize,
    is_closed: bool,
}

pub struct Executor {
    most_threads: usize,
    state: Mutex<State>,
    changed: Condvar,
}

impl Executor {
    fn new(most_threads: usize) -> Arc<Self> {
        Arc::new(Self { most_threads, state: Mutex::default(), changed: Condvar::new() })
    }

    /// Queues `work`, and starts a thread if none is free. Returns whether it must wait its turn.
    pub(super) fn queue(self: &Arc<Self>, work: impl Work) -> Result<bool> {
        let mut state = lock(&self.state);
        if state.queue.len() >= state.prune_at.max(FEWEST_PRUNED) {
            state.queue.retain(|work| !work.is_needless());
            state.prune_at = 2 * state.queue.len();
        }
        let ahead = state.busy + state.queue.len();
        if ahead >= state.threads && state.threads < self.most_threads {
            let executor = self.clone();
            let builder = thread::Builder::new().name("strided-python".into());
            let spawned = builder.stack_size(STACK_BYTES).spawn(move || executor.serve());
            spawned
                .map_err(|error| Error::from_reason(format!("cannot start a thread: {error}")))?;
            state.threads += 1;
        }
        state.queue.push_back(Box::new(work));
        let must_wait = ahead >= state.threads;
        drop(state);
        self.changed.notify_one();
        Ok(must_wait)
    }

    fn serve(self: &Arc<Self>) {
        SERVED.with(|served| _ = served.set(self.clone()));
        let _python = ThreadState::join();
        while let Some(work) = self.next() {
            let _ = catch_unwind(AssertUnwindSafe(|| work.perform()));
            lock(&self.state).busy -= 1;
        }
    }

    fn next(&self) -> Option<Box<dyn Work>> {
        let is_idle = |state: &mut State| state.queue.is_empty() && !state.is_closed;
        let state = self.changed.wait_while(lock(&self.state), is_idle);
        let mut state = state.unwrap_or_else(PoisonError::into_inner);
        state.queue.pop_front().inspect(|_| state.busy += 1)
    }

    /// Its threads end once the queue is empty.
    fn close(&self) {
        lock(&self.state).is_closed = true;
        self.changed.notify_all();
    }
}

/// Runs the next work of this thread's executor, if it has one, in the middle of other work.
pub(super) fn perform_next_here() {
    if let Some(work) = SERVED.with(|served| lock(&served.get()?.state).queue.pop_front()) {
        work.perform();
    }
}

/// Runs `work` on a thread of its own, if one can be had.
pub(super) fn on_spare_thread(work: impl FnOnce() + Send + 'static) {
    let spare = Executor::new(1);
    let _ = spare.queue(work);
    spare.close();
}

/// Makes an executor, whose threads start on first need, and gives its number.
pub fn open(threads: usize) -> i64 {
    let number = unique_number();
    OPEN.with_borrow_mut(|open| open.insert(number, Executor::new(threads.max(1))));
    number
}

pub fn find(number: Option<i64>) -> Result<Arc<Executor>> {
    let Some(number) = number else { return Ok(DEFAULT.clone()) };
    let found = OPEN.with_borrow(|open| open.get(&number).cloned());
    found.ok_or_else(|| Error::from_reason("the executor has been closed"))
}

pub fn close(number: i64) {
    if let Some(executor) = OPEN.with_borrow_mut(|open| open.remove(&number)) {
        executor.close();
    }
}

pub(super) fn close_all() {
    OPEN.take().values().for_each(|executor| executor.close());
}
