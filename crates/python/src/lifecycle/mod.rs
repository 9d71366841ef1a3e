//! Starts the interpreter, ties each JavaScript thread to it, and ends it.

mod boot;

use std::cell::Cell;
#[cfg(windows)]
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;

use napi::Env;
use pyo3::ffi;
use strided_core::fork;

pub use self::boot::Settings;
use self::boot::{EXIT_TIMEOUT, Starter};
use crate::calls;
use crate::interpreter::package::{self, Helper};
use crate::interpreter::{ThreadState, access};
use crate::javascript::JsThread;
use crate::values::{handles, slots};

/// The executable, and who started it.
static STARTED: OnceLock<(String, Starter)> = OnceLock::new();

/// Whether the main thread has joined, and so will end Python.
#[cfg(windows)]
static HAS_MAIN_THREAD: AtomicBool = AtomicBool::new(false);

thread_local! {
    static JOINED: Cell<bool> = const { Cell::new(false) };
}

pub fn running() -> Option<String> {
    STARTED.get().map(|(executable, _)| executable.clone())
}

/// Starts the interpreter unless it runs, and ties this thread's use of it to the environment.
pub fn start(env: Env, settings: Settings) -> Result<(), String> {
    let is_main_thread = settings.is_main_thread;
    start_once(settings)?;
    if JOINED.replace(true) {
        return Ok(());
    }
    #[cfg(windows)]
    HAS_MAIN_THREAD.fetch_or(is_main_thread, Relaxed);
    JsThread::open(env, is_main_thread).map_err(|error| error.to_string())?;
    let leave = move |(env, state): (Env, Option<ThreadState>)| {
        calls::leave(is_main_thread);
        handles::clear();
        slots::clear(env);
        drop(state);
        if is_main_thread {
            shut_down(true);
        } else {
            prepare_for_exit();
        }
    };
    let hook = env.add_env_cleanup_hook((env, ThreadState::join()), leave);
    hook.map(drop).map_err(|error| error.to_string())
}

fn start_once(settings: Settings) -> Result<(), String> {
    static STARTING: Mutex<()> = Mutex::new(());
    let _starting = STARTING.lock().map_err(|error| error.to_string())?;
    if STARTED.get().is_some() {
        return Ok(());
    }
    fork::watch();
    let executable = settings.executable.clone();
    let starter = match settings.is_main_thread {
        true => boot::boot(&settings)?,
        false => boot_on_lasting_thread(settings)?,
    };
    STARTED.get_or_init(|| (executable, starter));
    flush_on_ctrl_c();
    Ok(())
}

/// Has Ctrl-C flush Python's files first, unless JavaScript listens for it.
pub fn flush_on_ctrl_c() {
    if let Some((_, Starter::MainThread | Starter::Worker)) = STARTED.get() {
        crate::interpreter::ctrl_c::install();
    }
}

/// Python's main thread must outlive the worker that asked for it.
fn boot_on_lasting_thread(settings: Settings) -> Result<Starter, String> {
    let (sender, outcome) = mpsc::channel();
    let spawned = thread::Builder::new().name("strided-python".into()).spawn(move || {
        if sender.send(boot::boot(&settings)).is_ok() {
            loop {
                thread::park();
            }
        }
    });
    spawned.map_err(|error| error.to_string())?;
    outcome.recv().map_err(|error| error.to_string())?
}

/// Ends Python from the main thread, on an exit that skips the environment's clean-up.
pub fn stop() {
    calls::leave(true);
    handles::clear();
    shut_down(true);
}

/// Runs as a worker ends, in case the main thread never uses Python. Handlers run last first, so adding
/// one now puts it before the destructors of whatever libraries this worker loaded.
#[cfg(unix)]
fn prepare_for_exit() {
    extern "C" fn at_process_exit() {
        shut_down(false);
    }
    // SAFETY: the addon is never unloaded.
    unsafe { libc::atexit(at_process_exit) };
}

/// Windows runs a library's handlers once it has killed the other threads, of which one may hold the GIL.
#[cfg(windows)]
fn prepare_for_exit() {
    if !HAS_MAIN_THREAD.load(Relaxed) {
        access::attach(|py| drop(package::call(py, Helper::FLUSH_FILES, ())));
    }
}

fn shut_down(may_finalize: bool) {
    let Some(&(_, starter)) = STARTED.get().filter(|_| !fork::is_child()) else { return };
    #[cfg(unix)]
    crate::interpreter::ctrl_c::wait_if_ending();
    if starter == Starter::OtherCopy || !access::close() || starter == Starter::OtherEmbedder {
        return;
    }
    if access::drain(EXIT_TIMEOUT) && may_finalize && starter == Starter::MainThread {
        // SAFETY: this thread started Python, and no other has a permit or can get one.
        unsafe {
            ffi::PyGILState_Ensure();
            ffi::Py_FinalizeEx();
        }
    } else {
        // Finalising would kill a thread in the middle of Rust code, or wait for ever.
        access::with_gil(|py| {
            if let Err(error) = package::call(py, Helper::RUN_EXIT_HANDLERS, ()) {
                error.display(py);
            }
        });
    }
}
