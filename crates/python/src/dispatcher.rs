//! The one thread on which asynchronous calls run, in order.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use std::{io, thread};

use napi::{Error, Result};
use strided_core::Code;

use crate::runtime;
use crate::values::Input;
use crate::values::Output;

type Job = (Input, Box<dyn FnOnce(Output) + Send>);

/// Python's recursion limit assumes a stack as large as a main thread's.
const STACK_BYTES: usize = 16 << 20;

static JOBS: OnceLock<io::Result<Sender<Job>>> = OnceLock::new();

/// Queues an expression without waiting for the GIL. `settle` runs on the dedicated thread.
pub fn queue(expression: Input, settle: impl FnOnce(Output) + Send + 'static) -> Result<()> {
    let jobs = JOBS.get_or_init(spawn).as_ref();
    let jobs =
        jobs.map_err(|error| Error::from_reason(format!("cannot start a thread: {error}")))?;
    jobs.send((expression, Box::new(settle))).map_err(|error| Error::from_reason(error.to_string()))
}

fn spawn() -> io::Result<Sender<Job>> {
    let (sender, jobs) = channel::<Job>();
    let serve = move || {
        let _state = runtime::ThreadState::join();
        for (expression, settle) in jobs {
            let run = || Output::of(|py| Output::new(expression.evaluate(py)?));
            let output = catch_unwind(AssertUnwindSafe(run));
            settle(output.unwrap_or_else(|_| Output::failure(Code::Python, "the call panicked")));
        }
    };
    thread::Builder::new().name("strided-python".into()).stack_size(STACK_BYTES).spawn(serve)?;
    Ok(sender)
}
