//! An asynchronous call, from its queueing to its end, and how it is aborted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{mem, thread};

use pyo3::prelude::*;

use super::executor::{CHORES, INTERRUPTS};
use super::number::unique_number;
use crate::interpreter;
use crate::interpreter::interrupt::{self, Interrupt};
use crate::interpreter::package::{self, Helper};
use crate::javascript::{JsThread, Kept};
use crate::lock::lock;
use crate::values::{Input, Output, call_javascript};

/// How long a worker that ends waits for its calls.
const WORKER_TIMEOUT: Duration = Duration::from_secs(2);

const INTERRUPT_RETRY: Duration = Duration::from_millis(1);

/// What an abort must stop. It changes only under the GIL.
#[derive(Default)]
pub(super) enum Target {
    #[default]
    Nothing,
    /// By its identifier in Python.
    Thread(u64),
    /// A function that cancels a coroutine.
    Task(Py<PyAny>),
}

pub struct Job {
    number: i64,
    home: Arc<JsThread>,
    /// Whoever takes it first either runs it or drops it.
    expression: Mutex<Option<Input>>,
    pub(super) is_coroutine: bool,
    pub(super) target: Mutex<Target>,
    was_queued_behind: AtomicBool,
    is_aborted: AtomicBool,
    /// Whether the call has been told of the abort, which happens once.
    is_interrupted: Arc<AtomicBool>,
    has_ended: AtomicBool,
}

thread_local! {
    /// The calls of this JavaScript thread, each with the function that takes its result.
    static PENDING: RefCell<BTreeMap<i64, (Arc<Job>, Kept)>> = RefCell::default();
}

pub fn find(number: i64) -> Option<Arc<Job>> {
    PENDING.with_borrow(|pending| Some(pending.get(&number)?.0.clone()))
}

/// The exception that an aborted call gets.
pub(super) fn aborted(py: Python<'_>) -> PyErr {
    package::call(py, Helper::ABORTED, ()).map_or_else(|error| error, PyErr::from_value)
}

/// Releases the objects in a value without waiting for the GIL.
pub(super) fn discard(value: impl Send + 'static) {
    let _ = CHORES.queue(move || _ = interpreter::attach(|_| drop(value)));
}

impl Job {
    pub(super) fn new(expression: Input, is_coroutine: bool, home: Arc<JsThread>) -> Arc<Self> {
        Arc::new(Self {
            number: unique_number(),
            home,
            is_coroutine,
            expression: Mutex::new(Some(expression)),
            target: Mutex::default(),
            was_queued_behind: false.into(),
            is_aborted: false.into(),
            is_interrupted: Arc::default(),
            has_ended: false.into(),
        })
    }

    /// Makes it one of this thread's pending calls, and gives its number.
    pub(super) fn note_queued(self: Arc<Self>, is_behind_others: bool, on_end: Kept) -> i64 {
        self.was_queued_behind.store(is_behind_others, SeqCst);
        self.home.keep_alive(true);
        let number = self.number;
        PENDING.with_borrow_mut(|pending| pending.insert(number, (self, on_end)));
        number
    }

    pub(super) fn take_expression(&self) -> Option<Input> {
        lock(&self.expression).take()
    }

    pub(super) fn is_unstarted(&self) -> bool {
        lock(&self.expression).is_some()
    }

    pub(super) fn is_behind_others(&self) -> bool {
        self.was_queued_behind.load(SeqCst) && self.is_unstarted()
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.is_aborted.load(SeqCst)
    }

    pub(super) fn is_abort_pending(&self) -> bool {
        self.is_aborted() && !self.is_interrupted.load(SeqCst)
    }

    /// Sends the result home.
    pub(super) fn end(&self, output: Output) {
        let number = self.number;
        self.home.post(move |env| {
            let ended = PENDING.with_borrow_mut(|pending| pending.remove(&number));
            let Some((job, on_end)) = ended else { return };
            if !job.is_aborted() {
                job.home.keep_alive(false);
            }
            // SAFETY: a message runs in a scope of the function's thread, without the GIL.
            let _ = unsafe { call_javascript(env, &on_end, &output, &[]) };
        });
        self.has_ended.store(true, SeqCst);
    }

    /// Stops the call, without waiting for it or for the GIL. It no longer keeps Node alive.
    pub fn abort(self: Arc<Self>) {
        if self.is_aborted.swap(true, SeqCst) {
            return;
        }
        self.home.keep_alive(false);
        // A coroutine that never starts must be closed, which its own path does.
        let unstarted = lock(&self.expression).take_if(|_| !self.is_coroutine);
        match unstarted {
            Some(expression) => {
                discard(expression);
                self.end(Output::Missing);
            }
            None => self.queue_interrupt(),
        }
    }

    fn queue_interrupt(self: Arc<Self>) {
        let _ = INTERRUPTS.queue(move || {
            // Looking at a running thread can fail, which must not lose the abort.
            let is_done = |py: Python<'_>| self.interrupt(py).unwrap_or(self.is_coroutine);
            if interpreter::attach(is_done) == Some(false) {
                thread::sleep(INTERRUPT_RETRY);
                self.queue_interrupt();
            }
        });
    }

    /// Returns false if it must be tried again.
    fn interrupt(self: &Arc<Self>, py: Python<'_>) -> PyResult<bool> {
        let mut target = lock(&self.target);
        let Target::Thread(thread) = *target else {
            let taken = mem::take(&mut *target);
            drop(target);
            if let Target::Task(cancel) = taken {
                cancel.call0(py)?;
            }
            return Ok(true);
        };
        drop(target);
        let job = self.clone();
        let abort = Interrupt {
            thread,
            exception: package::get(py, Helper::ABORTED).extract()?,
            waits_for_imports: true,
            is_raised: self.is_interrupted.clone(),
            is_at_work: Box::new(move || matches!(*lock(&job.target), Target::Thread(_))),
        };
        interrupt::try_raise(&Bound::new(py, abort)?)
    }
}

/// Runs `wait` without the GIL. Other calls may run on this thread meanwhile, so an abort of
/// `caller` is raised only afterwards.
pub(super) fn uninterrupted<T: Send>(
    py: Python<'_>,
    caller: Option<&Job>,
    wait: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let Some(job) = caller else { return Ok(py.detach(wait)) };
    let target = mem::take(&mut *lock(&job.target));
    if job.is_aborted() {
        // Raises an interrupt that was sent just before.
        interrupt::receive(py)?;
    }
    let outcome = py.detach(wait);
    *lock(&job.target) = target;
    if interpreter::is_closed() {
        // So that the exit is raised once, and not again in the call's clean-up.
        interrupt::receive(py)?;
    }
    match job.is_aborted() && !job.is_interrupted.swap(true, SeqCst) {
        true => Err(aborted(py)),
        false => Ok(outcome),
    }
}

/// Aborts the calls of a worker that ends, and gives them time to let go of its memory.
pub(super) fn abort_all() {
    let jobs: Vec<_> = PENDING.take().into_values().map(|(job, _)| job).collect();
    jobs.iter().cloned().for_each(Job::abort);
    let started = Instant::now();
    for job in jobs {
        while !job.has_ended.load(SeqCst)
            && started.elapsed() < WORKER_TIMEOUT
            && !interpreter::is_closed()
        {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
