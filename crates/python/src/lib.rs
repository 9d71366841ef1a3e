//! CPython inside the Node.js process: the addon behind `@strided/python`.
//!
//! JavaScript describes what it wants as an [`Input`] expression and gets an [`Output`] back. Both
//! are plain Rust data, so N-API is never called with the GIL held, nor Python without it. The
//! slow and wordy parts are in `python/`. `docs/architecture.md` has the layers.

mod bare_calls;
mod calls;
mod collection;
mod exchange;
mod interpreter;
mod javascript;
mod lifecycle;
mod lock;
mod tensors;
mod types;
mod values;

use napi::bindgen_prelude::{BigInt, Unknown};
use napi::{Env, Error, Result};
use napi_derive::napi;
use pyo3::prelude::*;
use strided_core::bridge;

use crate::calls::{executor, job, request, run};
use crate::exchange::loan;
use crate::javascript::Kept;
use crate::values::{Input, Output, Text, from_python, handles};

/// The version of all that passes between this addon and its package.
#[napi]
pub fn protocol() -> u32 {
    strided_boundary::PROTOCOL
}

/// The executable of the interpreter that some thread has started.
#[napi(catch_unwind)]
pub fn running() -> Option<String> {
    lifecycle::running()
}

/// Starts the interpreter unless it runs, and joins this thread to it.
#[napi(catch_unwind)]
pub fn start(env: Env, settings: lifecycle::Settings, table: BigInt) -> Result<()> {
    // SAFETY: the address is that of the main addon's table, which lives as long as the process.
    let table = unsafe { &*(table.get_u64().1 as *const bridge::Table) };
    loan::connect(table).map_err(Error::from_reason)?;
    lifecycle::start(env, settings).map_err(Error::from_reason)
}

/// Shuts the interpreter down, as the process is about to exit.
#[napi(catch_unwind)]
pub fn stop() {
    lifecycle::stop();
}

/// Has Ctrl-C flush Python's files again, now that JavaScript has stopped listening for it.
#[napi(catch_unwind)]
pub fn flush_on_ctrl_c() {
    lifecycle::flush_on_ctrl_c();
}

/// The buffer of this thread's slots.
#[napi(catch_unwind, ts_return_type = "ArrayBuffer")]
pub fn slots(env: &Env) -> Result<Unknown<'_>> {
    values::slots::buffer(env)
}

/// A handle on Python's own string for a name; `null` if Python has shut down.
#[napi(catch_unwind)]
pub fn intern(name: Text) -> Option<i64> {
    let string = interpreter::attach(|py| name.interned(py).ok().map(Bound::unbind))??;
    Some(handles::insert(string.into(), 0))
}

/// Evaluates an expression, with containers as their contents, which may fill `room` bytes of heap.
#[napi(catch_unwind)]
pub fn evaluate_deep(expression: Input, room: f64) -> Output {
    from_python::run(|py| values::deep(expression.evaluate(py)?, room as usize))
}

/// Queues an expression for an executor, or the default one, and gives the number of the call.
#[napi(catch_unwind)]
pub fn evaluate_async(expression: Input, on_end: Kept, executor: Option<i64>) -> Result<i64> {
    run::submit(expression, Some(executor::find(executor)?), on_end)
}

/// The same for a coroutine. The expression gives the function that starts it.
#[napi(catch_unwind)]
pub fn start_task(starter: Input, on_end: Kept) -> Result<i64> {
    run::submit(starter, None, on_end)
}

/// Stops a call. Its `onEnd` still runs, once it has really ended.
#[napi(catch_unwind)]
pub fn abort(call: i64) {
    job::find(call).into_iter().for_each(job::Job::abort);
}

/// Makes an executor, and gives its number.
#[napi(catch_unwind)]
pub fn open_executor(threads: u32) -> i64 {
    executor::open(threads as usize)
}

/// Lets an executor's threads end once its queue is empty.
#[napi(catch_unwind)]
pub fn close_executor(executor: i64) {
    executor::close(executor);
}

/// Gives the thread that waits for a callback the expression for its outcome.
#[napi(catch_unwind)]
pub fn answer(request: i64, outcome: Input) {
    request::answer(request, outcome);
}

/// Lets the thread that waits for a callback, or a spare one, run a call that is queued behind others.
#[napi(catch_unwind)]
pub fn offer(call: i64, request: Option<i64>) {
    request::offer(request, call);
}

/// Says whether the thread that waits for a callback should meanwhile go on with its executor's queue.
#[napi(catch_unwind)]
pub fn serve_queue(request: i64, must_serve: bool) {
    request::serve_queue(request, must_serve);
}

/// A number that no other caller in the process gets.
#[napi]
pub fn unique_number() -> i64 {
    calls::number::unique_number()
}

/// The bytes that this thread's objects are known to hold.
#[napi]
pub fn held_bytes() -> i64 {
    handles::held_bytes()
}

/// Releases objects. Stale handles are ignored.
#[napi(catch_unwind)]
pub fn release_all(handles: Vec<i64>) {
    handles::release_all(handles);
}
