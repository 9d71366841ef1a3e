//! A callback that another thread waits for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use pyo3::prelude::*;
use strided_boundary::python_tag as tag;

use super::job::{self, Job};
use super::number::unique_number;
use super::patience::{GaveUp, Patience};
use super::{executor, run};
use crate::javascript::Kept;
use crate::values::{Input, Output, call_javascript};

/// How often a waiting thread looks for a reason to stop.
const TICK: Duration = Duration::from_millis(20);

enum Answer {
    Outcome(Input),
    /// A call that the callback has made, and whose executor is busy.
    Offer(Arc<Job>),
}

/// The waiting thread owns it, so it ends with the wait.
struct Request {
    answers: Sender<Answer>,
    is_taken: AtomicBool,
    is_on_loop: bool,
    /// Whether the thread should go on with its queue, for which the callback may be waiting.
    must_serve: AtomicBool,
}

thread_local! {
    /// The requests that this JavaScript thread has taken and not yet answered.
    static TAKEN: RefCell<BTreeMap<i64, Weak<Request>>> = RefCell::default();
}

/// Has `function`'s event loop call it, and waits for the outcome without the GIL.
pub fn ask(
    py: Python<'_>,
    function: &Arc<Kept>,
    arguments: Vec<Output>,
    caller: Option<Arc<Job>>,
    is_on_loop: bool,
) -> PyResult<Input> {
    let (answers, received) = channel();
    let request =
        Arc::new(Request { answers, is_taken: false.into(), is_on_loop, must_serve: false.into() });
    let mut patience = Patience::new(function.thread.clone());
    let wait = || {
        let (posted, weak) = (function.clone(), Arc::downgrade(&request));
        // SAFETY: a message runs in a scope of the function's thread, without the GIL.
        function.thread.post(move |env| unsafe { take(env, &posted, arguments, weak) });
        wait(request, received, &mut patience, caller.as_deref())
    };
    match job::uninterrupted(py, caller.as_deref(), wait)? {
        Ok(outcome) => Ok(outcome),
        Err(Some(reason)) => Err(patience.error(reason)),
        Err(None) => Err(job::aborted(py)),
    }
}

/// The error is `None` if the caller was aborted.
fn wait(
    request: Arc<Request>,
    answers: Receiver<Answer>,
    patience: &mut Patience,
    caller: Option<&Job>,
) -> Result<Input, Option<GaveUp>> {
    loop {
        match answers.recv_timeout(TICK) {
            Ok(Answer::Outcome(outcome)) => return Ok(outcome),
            Ok(Answer::Offer(job)) => run::run(&job),
            Err(RecvTimeoutError::Timeout | RecvTimeoutError::Disconnected) => {
                patience.poll(request.is_taken.load(SeqCst))?;
                if request.must_serve.load(SeqCst) {
                    executor::perform_next_here();
                }
            }
        }
        if caller.is_some_and(Job::is_abort_pending) {
            return Err(None);
        }
    }
}

/// # Safety
/// As for [`Kept::call`].
unsafe fn take(
    env: napi::sys::napi_env,
    function: &Kept,
    arguments: Vec<Output>,
    weak: Weak<Request>,
) {
    let Some(request) = weak.upgrade().filter(|_| !function.is_collected()) else {
        return job::discard(arguments);
    };
    request.is_taken.store(true, SeqCst);
    let number = unique_number();
    let to = match request.is_on_loop {
        true => Output::Tagged(tag::LIST, vec![Output::Number(number as f64)]),
        false => Output::Number(number as f64),
    };
    drop(request);
    TAKEN.with_borrow_mut(|taken| {
        // Promises that never settle leave theirs behind.
        if taken.len().is_power_of_two() {
            taken.retain(|_, request| request.strong_count() > 0);
        }
        taken.insert(number, weak);
    });
    // SAFETY: the caller's promise. It fails only as the thread ends, which the waiting one sees.
    let _ = unsafe { call_javascript(env, function, &to, &arguments) };
}

fn send(request: Option<Weak<Request>>, answer: Answer) {
    let unsent = match request.and_then(|request| request.upgrade()) {
        Some(request) => request.answers.send(answer).err().map(|error| error.0),
        None => Some(answer),
    };
    if let Some(Answer::Outcome(outcome)) = unsent {
        job::discard(outcome);
    }
}

/// Ends the wait for a request.
pub fn answer(number: i64, outcome: Input) {
    send(TAKEN.with_borrow_mut(|taken| taken.remove(&number)), Answer::Outcome(outcome));
}

/// Lets the thread that waits for a request, or else a spare one, run a call that is still queued.
pub fn offer(number: Option<i64>, job: i64) {
    let Some(job) = job::find(job).filter(|job| job.is_behind_others()) else { return };
    match number {
        Some(number) => {
            send(TAKEN.with_borrow(|taken| taken.get(&number).cloned()), Answer::Offer(job));
        }
        None => executor::on_spare_thread(move || run::run(&job)),
    }
}

/// Says whether the thread that waits for a request should meanwhile run the calls queued behind it.
pub fn serve_queue(number: i64, must_serve: bool) {
    if let Some(request) = TAKEN.with_borrow(|taken| taken.get(&number)?.upgrade()) {
        request.must_serve.store(must_serve, SeqCst);
    }
}

pub(super) fn forget_all() {
    TAKEN.take();
}
