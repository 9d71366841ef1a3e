//! A signal handler may not run Python, so it wakes a thread that does, and that then sends the signal
//! again. A listener of Node's replaces the handler, and decides for itself how the process ends.

use std::ffi::c_int;
use std::io::{self, Read};
use std::mem::zeroed;
use std::os::fd::IntoRawFd;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::{Mutex, Once};
use std::thread;

use libc::{SA_RESETHAND, SA_RESTART, SIG_DFL, SIGINT, sigaction};

use super::flush::{TIMEOUT, flush_files};
use crate::interpreter::signals::action_of;
use crate::lock::lock;

/// The end of the pipe that wakes the thread, or -1.
static WAKER: AtomicI32 = AtomicI32::new(-1);
/// The action that ends the process. Node's own also restores the terminal.
static ENDING: Mutex<Option<sigaction>> = Mutex::new(None);

static HAS_ARRIVED: AtomicBool = AtomicBool::new(false);

/// Keeps a program that runs on during the flush from ending in another way than by the signal.
pub fn wait_if_ending() {
    if HAS_ARRIVED.load(SeqCst) {
        thread::sleep(2 * TIMEOUT);
    }
}

/// Takes the signal over, if it would now end the process at once.
pub fn install() {
    static START: Once = Once::new();
    let current = action_of(SIGINT);
    // Node's handler runs once and does not restart system calls, unlike a listener's.
    let is_nodes_own = current.sa_flags & (SA_RESETHAND | SA_RESTART) == SA_RESETHAND;
    if current.sa_sigaction != SIG_DFL && !is_nodes_own {
        return;
    }
    START.call_once(|| drop(start_thread()));
    if WAKER.load(SeqCst) < 0 {
        return;
    }
    *lock(&ENDING) = Some(current);
    // SAFETY: all zeros is a valid action, and the handler makes only calls that are safe in one.
    unsafe {
        let mut action: sigaction = zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = SA_RESTART;
        sigaction(SIGINT, &action, null_mut());
    }
}

extern "C" fn on_signal(_: c_int) {
    // SAFETY: these calls are safe in a handler, and the pipe is never closed.
    unsafe {
        if HAS_ARRIVED.swap(true, SeqCst) {
            libc::signal(SIGINT, SIG_DFL);
            libc::raise(SIGINT);
        } else {
            libc::write(WAKER.load(SeqCst), [0u8].as_ptr().cast(), 1);
        }
    }
}

fn start_thread() -> io::Result<()> {
    let (mut reader, writer) = io::pipe()?;
    thread::Builder::new().name("strided-ctrl-c".into()).spawn(move || {
        if reader.read_exact(&mut [0]).is_ok() {
            flush_and_end();
        }
    })?;
    WAKER.store(writer.into_raw_fd(), SeqCst);
    Ok(())
}

fn flush_and_end() {
    // Keeping the GIL stops Python from writing more, which would be cut off anywhere.
    flush_files(TIMEOUT);
    if let Some(ending) = *lock(&ENDING) {
        // SAFETY: the action is one that this signal had.
        unsafe {
            sigaction(SIGINT, &ending, null_mut());
            libc::kill(libc::getpid(), SIGINT);
        }
    }
}
