//! The only way into the interpreter. It closes for good before the interpreter ends.
//!
//! Python kills or hangs a thread that wants the GIL during finalisation, and crashes one that
//! wants it afterwards. So everything that may take the GIL, foreign deleters included, holds a
//! [`Permit`], and finalisation only starts once there are none.
//!
//! Installed copies of this addon share the interpreter, so they share these records too.

use std::cell::Cell;
use std::collections::HashSet;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use pyo3::exceptions::PySystemExit;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PySet;

use super::activity;
use super::interrupt::{Interrupt, try_raise};

const CLOSED: usize = 1 << (usize::BITS - 1);

/// The attribute of `sys` where the first copy leaves its [`Records`], as an address and a set.
/// Their form and meaning are frozen, as the copies may be of any two versions.
const PUBLISHED: &str = "_strided_access";

struct Records {
    /// The number of permits, and the [`CLOSED`] bit.
    permits: &'static AtomicUsize,
    /// The Python identifiers of the threads that have a [`ThreadState`].
    threads: Py<PySet>,
}

static RECORDS: OnceLock<Records> = OnceLock::new();

fn records() -> &'static Records {
    RECORDS.get().expect("access is opened as Python starts")
}

/// Adopts the records of another copy, or else publishes ours. Returns whether this copy is first.
pub fn open(py: Python<'_>) -> PyResult<bool> {
    static PERMITS: AtomicUsize = AtomicUsize::new(0);
    let own = (&raw const PERMITS as usize, PySet::empty(py)?);
    let published = py.import("sys")?.dict().call_method1("setdefault", (PUBLISHED, own))?;
    let (address, threads): (usize, Py<PySet>) = published.extract()?;
    // SAFETY: it is the address of a copy's `PERMITS`, and addons are never unloaded.
    let permits = unsafe { &*(address as *const AtomicUsize) };
    RECORDS.get_or_init(|| Records { permits, threads });
    Ok(std::ptr::eq(permits, &PERMITS))
}

/// The interpreter stays alive while this does. It stays on its thread.
pub struct Permit(&'static AtomicUsize, PhantomData<*mut ()>);

impl Permit {
    #[inline]
    pub fn take() -> Option<Self> {
        let permit = Self(RECORDS.get()?.permits, PhantomData);
        activity::change_depth(1);
        (permit.0.fetch_add(1, SeqCst) & CLOSED == 0).then_some(permit)
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        self.0.fetch_sub(1, SeqCst);
        activity::change_depth(-1);
    }
}

struct Gil(ffi::PyGILState_STATE);

impl Drop for Gil {
    fn drop(&mut self) {
        // SAFETY: it pairs with the call that made the value, on the same thread.
        unsafe { ffi::PyGILState_Release(self.0) };
    }
}

/// Runs `work` with the GIL, even if access is closed. The interpreter must be alive.
#[inline(always)]
pub fn with_gil<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    // SAFETY: the interpreter is alive.
    let _gil = Gil(unsafe { ffi::PyGILState_Ensure() });
    // PyO3 would assume that a thread which it attached further up the stack still holds the GIL.
    // That is wrong inside a deleter that PyTorch calls, which is why Python was asked first.
    // SAFETY: as above.
    unsafe { Python::attach_unchecked(work) }
}

/// Runs `work` with the GIL, unless Python has shut down.
#[inline(always)]
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> Option<T> {
    let _permit = Permit::take()?;
    Some(with_gil(work))
}

/// Refuses all further permits. Returns whether it was this call that did so.
pub fn close() -> bool {
    records().permits.fetch_or(CLOSED, SeqCst) & CLOSED == 0
}

/// Whether the process has begun to exit.
pub fn is_closed() -> bool {
    records().permits.load(SeqCst) & CLOSED != 0
}

/// Raises `SystemExit` in the calls that other threads are making, and returns whether no call is
/// left in time, not even one that this thread is exiting from. Access must be closed.
pub fn drain(timeout: Duration) -> bool {
    let is_empty = || records().permits.load(SeqCst) == CLOSED + activity::depth();
    let mut exits = if is_empty() { Vec::new() } else { with_gil(exits_of_others) };
    let deadline = Instant::now() + timeout;
    while !is_empty() && Instant::now() < deadline {
        if !exits.is_empty() {
            with_gil(|py| exits.retain(|exit| matches!(try_raise(exit.bind(py)), Ok(false))));
        }
        thread::sleep(Duration::from_millis(1));
    }
    is_empty() && activity::depth() == 0
}

fn exits_of_others(py: Python<'_>) -> Vec<Py<Interrupt>> {
    let own = identifier(py);
    // Threads come and go meanwhile, since PyO3 may let go of the GIL as it walks a set.
    let snapshot = records().threads.bind(py).call_method0("copy");
    let threads = snapshot.and_then(|set| set.extract::<HashSet<u64>>()).unwrap_or_default();
    let exit_of = |thread| Interrupt {
        thread,
        exception: py.get_type::<PySystemExit>().unbind(),
        waits_for_imports: false,
        is_raised: Arc::default(),
        is_at_work: Box::new(|| true),
    };
    let others = threads.into_iter().filter(|&other| other != own);
    others.filter_map(|other| Py::new(py, exit_of(other)).ok()).collect()
}

/// What Python calls this thread.
pub fn identifier(py: Python<'_>) -> u64 {
    thread_local! {
        static KNOWN: Cell<u64> = const { Cell::new(0) };
    }
    if KNOWN.get() == 0 {
        let identifier = || py.import("_thread")?.call_method0("get_ident")?.extract();
        KNOWN.set(identifier().unwrap_or(0));
    }
    KNOWN.get()
}

/// Keeps this thread's Python state between calls, so that its thread-local data lasts.
pub struct ThreadState(PhantomData<*mut ()>);

impl ThreadState {
    pub fn join() -> Option<Self> {
        attach(|py| {
            // SAFETY: the GIL is held, so this only counts one more use of the thread's state.
            unsafe { ffi::PyGILState_Ensure() };
            // Left out, the thread only misses its `SystemExit`.
            let _ = records().threads.bind(py).add(identifier(py));
            Self(PhantomData)
        })
    }
}

impl Drop for ThreadState {
    fn drop(&mut self) {
        attach(|py| {
            let _ = records().threads.bind(py).discard(identifier(py));
            // SAFETY: it ends the use that `join` counted, with the GIL held as it was then.
            unsafe { ffi::PyGILState_Release(ffi::PyGILState_STATE::PyGILState_LOCKED) };
        });
    }
}
