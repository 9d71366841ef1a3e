//! Raises an exception in another thread, at a point where it does no lasting harm.
//!
//! Between looking at that thread and sending no bytecode runs, so the thread stands still. If it is
//! in the standard library's locking code, `_strided/interrupts.py` takes over.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use pyo3::prelude::*;
use pyo3::types::PyType;
use pyo3::{ffi, intern};

use super::package::{self, Helper};

/// The packages that take and release locks in Python code.
const LOCKING: [&str; 7] = [
    "_frozen_importlib",
    "concurrent",
    "importlib",
    "logging",
    "multiprocessing",
    "queue",
    "threading",
];

/// An exception that a thread is to raise once.
#[pyclass(frozen, module = "strided")]
pub struct Interrupt {
    /// By its identifier in Python.
    #[pyo3(get)]
    pub thread: u64,
    pub exception: Py<PyType>,
    /// A package with native modules, such as NumPy, cannot be imported a second time.
    pub waits_for_imports: bool,
    /// Whoever sets it raises the exception.
    pub is_raised: Arc<AtomicBool>,
    /// Whether the thread is still doing the work that is to be stopped.
    pub is_at_work: Box<dyn Fn() -> bool + Send + Sync>,
}

#[pymethods]
impl Interrupt {
    fn is_wanted(&self) -> bool {
        !self.is_raised.load(SeqCst) && (self.is_at_work)()
    }

    /// It is for the thread itself, which is in `frame`.
    fn raise_here(&self, frame: &Bound<'_, PyAny>) -> PyResult<()> {
        if self.must_wait(frame)? || !self.claim() {
            return Ok(());
        }
        Err(PyErr::from_type(self.exception.bind(frame.py()).clone(), ()))
    }
}

impl Interrupt {
    fn claim(&self) -> bool {
        self.is_wanted() && !self.is_raised.swap(true, SeqCst)
    }

    /// Whether the thread must first finish something that lies anywhere under `frame`.
    fn must_wait(&self, frame: &Bound<'_, PyAny>) -> PyResult<bool> {
        let mut frame = frame.clone();
        while self.waits_for_imports && !frame.is_none() {
            if frame.getattr("f_code")?.getattr("co_name")?.eq("<module>")?
                && global_of(&frame, "__package__")?.is_truthy()?
            {
                return Ok(true);
            }
            frame = frame.getattr("f_back")?;
        }
        Ok(false)
    }
}

/// Returns false if it must be tried again.
pub fn try_raise(interrupt: &Bound<'_, Interrupt>) -> PyResult<bool> {
    let (py, this) = (interrupt.py(), interrupt.get());
    if !this.is_wanted() {
        return Ok(true);
    }
    let frames = py.import("sys")?.call_method0("_current_frames")?;
    let frame = frames.call_method1("get", (this.thread,))?;
    if this.must_wait(&frame)? {
        return Ok(false);
    }
    if is_locking(&frame)? {
        // The thread must be the last to hold its frame.
        drop((frame, frames));
        package::call(py, Helper::RAISE_ON_LEAVING, (interrupt,))?;
        return Ok(false);
    }
    if this.claim() {
        // SAFETY: the GIL is held; an unknown identifier is ignored.
        unsafe { ffi::PyThreadState_SetAsyncExc(this.thread as _, this.exception.as_ptr()) };
    }
    Ok(true)
}

/// Raises an exception that another thread has sent to this one. Any bytecode does that.
pub fn receive(py: Python<'_>) -> PyResult<()> {
    package::call(py, Helper::DO_NOTHING, ()).map(drop)
}

fn global_of<'py>(frame: &Bound<'py, PyAny>, name: &str) -> PyResult<Bound<'py, PyAny>> {
    let py = frame.py();
    frame.getattr(intern!(py, "f_globals"))?.call_method1(intern!(py, "get"), (name,))
}

/// Whether a frame, which may be `None`, runs locking code, or ours that watches such code. That
/// covers `Thread.start` too, whose new thread has its parent's identifier at first before Python 3.12.
#[pyfunction]
pub fn is_locking(frame: &Bound<'_, PyAny>) -> PyResult<bool> {
    if frame.is_none() {
        return Ok(false);
    }
    let name = global_of(frame, "__name__")?.extract::<String>().unwrap_or_default();
    let (package, module) = name.split_once('.').unwrap_or((&name, ""));
    Ok(LOCKING.contains(&package) || (package.starts_with("_strided") && module == "interrupts"))
}
