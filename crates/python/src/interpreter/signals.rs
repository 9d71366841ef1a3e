//! Leaves Node its signals, and keeps a forked child from using Node's handlers.

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_void};
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::Mutex;

use libc::{SIG_DFL, SIG_IGN, sigaction, sighandler_t, sigset_t};
use pyo3::prelude::*;
use strided_core::fork;

/// Node depends on these even while it has no handler for them.
const ALWAYS_NODES: [c_int; 5] =
    [libc::SIGINT, libc::SIGTERM, libc::SIGCHLD, libc::SIGPIPE, libc::SIGXFSZ];

/// The handlers of these chain to each other, and report on the thread that faulted.
const FAULTS: [c_int; 5] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGABRT];

fn signals() -> impl Iterator<Item = c_int> {
    (1..=64).filter(|signal| !FAULTS.contains(signal))
}

pub(super) fn action_of(signal: c_int) -> sigaction {
    // SAFETY: all zeros is the default action, which is what an unknown signal is left with.
    unsafe {
        let mut action = zeroed();
        sigaction(signal, null(), &mut action);
        action
    }
}

fn is_function(handler: sighandler_t) -> bool {
    handler != SIG_DFL && handler != SIG_IGN
}

fn library_of(address: *const c_void) -> Option<usize> {
    // SAFETY: all zeros is a valid `Dl_info`, and the address is only looked up.
    unsafe {
        let mut info: libc::Dl_info = zeroed();
        (libc::dladdr(address, &mut info) != 0).then_some(info.dli_fbase as usize)
    }
}

/// Whether the handler is code of Node, of libuv, or ours that stands in for them. Finding that out is slow, so it is remembered.
fn is_in_node(handler: sighandler_t) -> bool {
    static KNOWN: Mutex<Vec<(sighandler_t, bool)>> = Mutex::new(Vec::new());
    let mut known = KNOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if let Some(&(_, answer)) = known.iter().find(|&&(other, _)| other == handler) {
        return answer;
    }
    // SAFETY: the name is a C string.
    let holding =
        |name: &CStr| library_of(unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) });
    let own = library_of(handler as *const c_void);
    let ours = library_of(is_in_node as *const c_void);
    let libraries = [holding(c"napi_create_function"), holding(c"uv_signal_start"), ours];
    let answer = own.is_some() && libraries.contains(&own);
    known.push((handler, answer));
    answer
}

fn has_nodes_handler(signal: c_int, action: &sigaction) -> bool {
    // With no listener, Node's handler of SIGUSR1 opens the debugger, which whoever sends the signal
    // for a Python handler does not want. Only a listener's handler restarts system calls.
    let is_debuggers = signal == libc::SIGUSR1 && action.sa_flags & libc::SA_RESTART == 0;
    is_function(action.sa_sigaction) && !is_debuggers && is_in_node(action.sa_sigaction)
}

/// Whether Python must leave this signal alone.
#[pyfunction]
fn is_nodes_signal(signal: c_int) -> bool {
    !fork::is_child()
        && (ALWAYS_NODES.contains(&signal) || has_nodes_handler(signal, &action_of(signal)))
}

/// The actions of Node's signals, to put back after native code that may have replaced them.
#[pyclass(frozen, module = "strided")]
struct NodesSignals(Vec<(c_int, sigaction)>);

#[pymethods]
impl NodesSignals {
    #[new]
    fn new() -> Self {
        let kept = signals().filter(|&signal| is_nodes_signal(signal));
        Self(kept.map(|signal| (signal, action_of(signal))).collect())
    }

    fn restore(&self) {
        for (signal, saved) in self.0.iter().filter(|_| !fork::is_child()) {
            let now = action_of(*signal);
            // JavaScript may have added or removed a listener meanwhile, on another thread.
            let is_nodes_doing = match now.sa_sigaction {
                SIG_DFL => saved.sa_sigaction != SIG_IGN,
                _ => has_nodes_handler(*signal, &now),
            };
            if !is_nodes_doing {
                // SAFETY: the action is one that this signal had.
                unsafe { sigaction(*signal, saved, null_mut()) };
            }
        }
    }
}

thread_local! {
    // SAFETY: all zeros is a valid set.
    static MASK_BEFORE_FORK: Cell<sigset_t> = const { Cell::new(unsafe { zeroed() }) };
}

/// Signals are blocked until the child has reset them, since `terminate()` can come that soon.
extern "C" fn before_fork() {
    // SAFETY: both sets are writable.
    unsafe {
        let (mut all, mut before) = (zeroed(), zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        MASK_BEFORE_FORK.set(before);
    }
}

extern "C" fn after_fork() {
    // SAFETY: the set is the one that this thread had.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &MASK_BEFORE_FORK.get(), null_mut()) };
}

/// Node's handlers write to a pipe that the parent reads. Python then puts its own handlers back.
extern "C" fn in_child() {
    for signal in signals().filter(|&signal| is_function(action_of(signal).sa_sigaction)) {
        // SAFETY: the default action needs nothing.
        unsafe { libc::signal(signal, SIG_DFL) };
    }
    after_fork();
}

/// Gives the package its native parts. It is called once.
pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    // SAFETY: the handlers make only calls that are safe around a fork, and are never unloaded.
    unsafe { libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_child)) };
    module.add_function(wrap_pyfunction!(is_nodes_signal, module)?)?;
    module.add_class::<NodesSignals>()
}
