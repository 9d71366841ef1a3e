//! Keeps other threads from freeing V8's memory once the main thread's environment has ended.
//!
//! Node then destroys the allocator of that thread's `ArrayBuffer`s, while an addon's threads and the
//! process's exit handlers may still be letting go of tensors. A worker's allocator outlives its buffers.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use napi::sys::{self, napi_env};
use strided_core::fork;

static HAS_ENDED: AtomicBool = AtomicBool::new(false);

/// The calls of [`unless_ended`] that are under way.
static UNDER_WAY: AtomicUsize = AtomicUsize::new(0);

/// Runs `free`, which the end of the main thread waits for. After that end, the system frees instead.
pub fn unless_ended(free: impl FnOnce()) {
    UNDER_WAY.fetch_add(1, SeqCst);
    if !HAS_ENDED.load(SeqCst) {
        free();
    }
    UNDER_WAY.fetch_sub(1, SeqCst);
}

/// N-API cannot say, but only the main thread runs libuv's default loop.
///
/// # Safety
/// `env` is alive, and this is its thread.
pub unsafe fn is_main(env: napi_env) -> bool {
    type DefaultLoop = unsafe extern "C" fn() -> *mut c_void;
    #[cfg(unix)]
    let program = libloading::os::unix::Library::this();
    #[cfg(windows)]
    let Ok(program) = libloading::os::windows::Library::this() else { return false };
    let mut own = null_mut();
    // SAFETY: the caller's promise, the output is writable, and that is the function's type.
    unsafe {
        sys::napi_get_uv_event_loop(env, &mut own);
        program.get::<DefaultLoop>("uv_default_loop").is_ok_and(|default| default() == own.cast())
    }
}

/// Call it as the main thread's environment ends.
pub fn end() {
    HAS_ENDED.store(true, SeqCst);
    while UNDER_WAY.load(SeqCst) > 0 && !fork::is_child() {
        std::thread::yield_now();
    }
}
