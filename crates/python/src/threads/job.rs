//! An asynchronous call, from its queueing to its end, and how it is aborted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{mem, thread};

use napi::Result;
use pyo3::prelude::*;
use strided_core::Code;

use super::executor::{CHORES, Executor, INTERRUPTS, Work};
use super::task::Task;
use super::{JsThread, Kept, interrupt, lock, unique_number};
use crate::runtime::{self, helpers};
use crate::values::{Input, Output};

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
    is_coroutine: bool,
    pub(super) target: Mutex<Target>,
    was_queued_behind: AtomicBool,
    is_aborted: AtomicBool,
    /// Whether the call has been told of the abort, which happens once.
    pub(super) is_interrupted: AtomicBool,
    has_ended: AtomicBool,
}

thread_local! {
    /// The calls of this JavaScript thread, each with the function that takes its result.
    static PENDING: RefCell<BTreeMap<i64, (Arc<Job>, Kept)>> = RefCell::default();
    /// The innermost call that this thread is running.
    static RUNNING: RefCell<Option<Arc<Job>>> = const { RefCell::new(None) };
}

/// Queues an expression, and gives the call's number. With no executor, its value is a function that
/// takes a [`Task`]. `on_end` gets the result, or `undefined` after an abort.
pub fn submit(expression: Input, executor: Option<Arc<Executor>>, on_end: Kept) -> Result<i64> {
    let job = Arc::new(Job {
        number: unique_number(),
        home: on_end.thread.clone(),
        is_coroutine: executor.is_none(),
        expression: Mutex::new(Some(expression)),
        target: Mutex::default(),
        was_queued_behind: false.into(),
        is_aborted: false.into(),
        is_interrupted: false.into(),
        has_ended: false.into(),
    });
    let must_wait = executor.as_ref().unwrap_or(&CHORES).queue(Queued(job.clone()))?;
    job.was_queued_behind.store(must_wait, SeqCst);
    job.home.keep_alive(true);
    let number = job.number;
    PENDING.with_borrow_mut(|pending| pending.insert(number, (job, on_end)));
    Ok(number)
}

struct Queued(Arc<Job>);

impl Work for Queued {
    fn perform(self: Box<Self>) {
        self.0.run();
    }

    fn is_needless(&self) -> bool {
        lock(&self.0.expression).is_none()
    }
}

pub fn find(number: i64) -> Option<Arc<Job>> {
    PENDING.with_borrow(|pending| Some(pending.get(&number)?.0.clone()))
}

pub(super) fn current() -> Option<Arc<Job>> {
    RUNNING.with_borrow(Clone::clone)
}

/// The exception that an aborted call gets.
pub(super) fn aborted(py: Python<'_>) -> PyErr {
    helpers(py).call_method0("Aborted").map_or_else(|error| error, PyErr::from_value)
}

/// Releases the objects in a value without waiting for the GIL.
pub(super) fn discard(value: impl Send + 'static) {
    let _ = CHORES.queue(move || _ = runtime::attach(|_| drop(value)));
}

impl Job {
    pub(super) fn is_behind_others(&self) -> bool {
        self.was_queued_behind.load(SeqCst) && lock(&self.expression).is_some()
    }

    pub(super) fn is_aborted(&self) -> bool {
        self.is_aborted.load(SeqCst)
    }

    pub(super) fn is_abort_pending(&self) -> bool {
        self.is_aborted() && !self.is_interrupted.load(SeqCst)
    }

    /// Runs the call on this thread, unless another has taken it.
    pub(super) fn run(self: &Arc<Self>) {
        let Some(expression) = lock(&self.expression).take() else { return };
        let outer = RUNNING.take();
        let outcome = catch_unwind(AssertUnwindSafe(|| match self.is_coroutine {
            true => Output::or_failure(|py| self.start(py, expression)).err(),
            false => Some(Output::of(|py| self.evaluate(py, expression))),
        }));
        RUNNING.set(outer);
        let panicked = |_| Some(Output::failure(Code::Python, "the call panicked"));
        if let Some(output) = outcome.unwrap_or_else(panicked) {
            self.end(output);
        }
    }

    fn start(self: &Arc<Self>, py: Python<'_>, expression: Input) -> PyResult<()> {
        expression.evaluate(py)?.call1((Task(self.clone()),)).map(drop)
    }

    fn evaluate(self: &Arc<Self>, py: Python<'_>, expression: Input) -> PyResult<Output> {
        let identifier = runtime::identifier(py);
        if self.is_aborted() {
            return Ok(Output::Missing);
        }
        RUNNING.set(Some(self.clone()));
        *lock(&self.target) = Target::Thread(identifier);
        let result = expression.evaluate(py);
        *lock(&self.target) = Target::Nothing;
        RUNNING.take();
        if self.is_aborted() {
            // An interrupt that is still due must not hit the next call.
            let _ = interrupt::receive(py);
            return Ok(Output::Missing);
        }
        Output::new(result?)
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
            let _ = unsafe { on_end.call(env, &output, &[]) };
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
            if let Some(Ok(false)) = runtime::attach(|py| self.interrupt(py)) {
                thread::sleep(INTERRUPT_RETRY);
                self.queue_interrupt();
            }
        });
    }

    /// Returns false if it must be tried again.
    fn interrupt(&self, py: Python<'_>) -> PyResult<bool> {
        let running_on = || match *lock(&self.target) {
            Target::Thread(thread) => Some(thread),
            _ => None,
        };
        if running_on().is_some_and(|thread| interrupt::must_wait(py, thread).unwrap_or(false)) {
            return Ok(false);
        }
        let target = mem::take(&mut *lock(&self.target));
        match target {
            Target::Thread(thread) if !self.is_interrupted.swap(true, SeqCst) => {
                interrupt::send(py, thread)?;
            }
            Target::Task(cancel) => drop(cancel.call0(py)?),
            _ => {}
        }
        Ok(true)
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
    let target = (!job.is_coroutine).then(|| mem::take(&mut *lock(&job.target)));
    if job.is_aborted() {
        // Raises an interrupt that was sent just before.
        interrupt::receive(py)?;
    }
    let outcome = py.detach(wait);
    if let Some(target) = target {
        *lock(&job.target) = target;
    }
    if runtime::is_closed() {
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
            && !runtime::is_closed()
        {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
