//! Tells a forked child from the process that it was copied from.
//!
//! A child has none of its parent's other threads, and V8 does not map its heap into one. So it must
//! not call Node, a GPU driver or another library's deleter.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

static GENERATION: AtomicU32 = AtomicU32::new(0);

/// How many forks lie between this process and the one that called [`watch`].
#[inline]
pub fn generation() -> u32 {
    GENERATION.load(Relaxed)
}

#[inline]
pub fn is_child() -> bool {
    generation() != 0
}

/// Starts counting forks. Later calls do nothing.
pub fn watch() {
    #[cfg(unix)]
    {
        extern "C" fn in_child() {
            GENERATION.fetch_add(1, Relaxed);
        }
        static WATCHING: std::sync::Once = std::sync::Once::new();
        // SAFETY: the handler only counts, and addons are never unloaded.
        WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(in_child)) });
    }
}
