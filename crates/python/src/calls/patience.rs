//! Decides when a thread stops waiting for JavaScript.

use std::sync::Arc;
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyRuntimeError, PySystemExit};
use pyo3::prelude::*;
use strided_core::fork;

use crate::interpreter::{self, Activity};
use crate::javascript::{JsThread, JsValue};

const LONGEST_BLOCKED: Duration = Duration::from_secs(10);

#[pyclass(module = "strided")]
pub struct Patience {
    thread: Arc<JsThread>,
    count: u64,
    since: Instant,
}

pub enum GaveUp {
    Ended,
    Blocked,
}

impl Patience {
    pub fn new(thread: Arc<JsThread>) -> Self {
        Self { count: thread.activity.count(), since: Instant::now(), thread }
    }

    /// Call it now and then. A thread that has taken the request may idle for as long as it likes.
    pub fn poll(&mut self, is_taken: bool) -> Result<(), GaveUp> {
        if self.thread.has_ended() || interpreter::is_closed() {
            return Err(GaveUp::Ended);
        }
        let count = self.thread.activity.count();
        if count != self.count || (is_taken && !Activity::is_in_python(count)) {
            (self.count, self.since) = (count, Instant::now());
        }
        if self.since.elapsed() < LONGEST_BLOCKED { Ok(()) } else { Err(GaveUp::Blocked) }
    }

    pub fn error(&self, reason: GaveUp) -> PyErr {
        match reason {
            GaveUp::Ended => ended(&self.thread),
            GaveUp::Blocked => PyRuntimeError::new_err(format!(
                "a JavaScript callback has waited {} s for its thread, which is inside one \
                 synchronous call; make that call with py.callAsync()",
                LONGEST_BLOCKED.as_secs()
            )),
        }
    }
}

#[pymethods]
impl Patience {
    /// Starts to time a wait for the thread of `home`.
    #[new]
    fn of(home: &JsValue) -> Self {
        Self::new(home.0.thread.clone())
    }

    /// Raises if a promise is no longer worth waiting for.
    fn check(&mut self) -> PyResult<()> {
        self.poll(true).map_err(|reason| self.error(reason))
    }
}

/// The exception for calling a function whose thread is gone.
pub fn ended(thread: &JsThread) -> PyErr {
    const ENDED: &str = "the thread of this JavaScript callback has ended; to keep it running, \
                         await the Python work with py.callAsync()";
    if fork::is_child() {
        PyRuntimeError::new_err(
            "a forked process cannot call JavaScript; use threads, under py.callAsync()",
        )
    } else if (thread.is_main || interpreter::is_closed())
        && thread.id != std::thread::current().id()
    {
        // The exit joins Python's threads, so they must end, whatever `Exception` they catch.
        PySystemExit::new_err(ENDED)
    } else {
        PyRuntimeError::new_err(ENDED)
    }
}
