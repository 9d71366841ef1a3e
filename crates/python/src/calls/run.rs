//! Queues an asynchronous call, and runs it.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use napi::Result;
use pyo3::prelude::*;
use strided_core::Code;

use super::executor::{CHORES, Executor, Work};
use super::job::{Job, Target};
use super::task::Task;
use crate::interpreter::{self, interrupt};
use crate::javascript::Kept;
use crate::lock::lock;
use crate::values::{Input, Output, from_python};

thread_local! {
    /// The innermost call that this thread is running.
    static RUNNING: RefCell<Option<Arc<Job>>> = const { RefCell::new(None) };
}

pub(super) fn current() -> Option<Arc<Job>> {
    RUNNING.with_borrow(Clone::clone)
}

/// Queues an expression, and gives the call's number. With no executor, its value is a function that
/// takes a [`Task`]. `on_end` gets the result, or `undefined` after an abort.
pub fn submit(expression: Input, executor: Option<Arc<Executor>>, on_end: Kept) -> Result<i64> {
    let job = Job::new(expression, executor.is_none(), on_end.thread.clone());
    let must_wait = executor.as_ref().unwrap_or(&CHORES).queue(Queued(job.clone()))?;
    Ok(job.note_queued(must_wait, on_end))
}

struct Queued(Arc<Job>);

impl Work for Queued {
    fn perform(self: Box<Self>) {
        run(&self.0);
    }

    fn is_needless(&self) -> bool {
        !self.0.is_unstarted()
    }
}

/// Runs the call on this thread, unless another has taken it.
pub(super) fn run(job: &Arc<Job>) {
    let Some(expression) = job.take_expression() else { return };
    let outer = RUNNING.take();
    let outcome = catch_unwind(AssertUnwindSafe(|| match job.is_coroutine {
        true => from_python::or_failure(|py| start(job, py, expression)).err(),
        false => Some(from_python::run(|py| evaluate(job, py, expression))),
    }));
    RUNNING.set(outer);
    let panicked = |_| Some(Output::failure(Code::Python, "the call panicked"));
    if let Some(output) = outcome.unwrap_or_else(panicked) {
        job.end(output);
    }
}

fn start(job: &Arc<Job>, py: Python<'_>, expression: Input) -> PyResult<()> {
    expression.evaluate(py)?.call1((Task(job.clone()),)).map(drop)
}

fn evaluate(job: &Arc<Job>, py: Python<'_>, expression: Input) -> PyResult<Output> {
    let identifier = interpreter::identifier(py);
    if job.is_aborted() {
        return Ok(Output::Missing);
    }
    RUNNING.set(Some(job.clone()));
    *lock(&job.target) = Target::Thread(identifier);
    let result = expression.evaluate(py);
    *lock(&job.target) = Target::Nothing;
    RUNNING.take();
    if job.is_aborted() {
        // An interrupt that is still due must not hit the next call.
        let _ = interrupt::receive(py);
        return Ok(Output::Missing);
    }
    from_python::value(result?)
}
