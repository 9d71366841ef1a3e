//! Whether a thread is inside Python, and whether it gets anywhere, for those that wait for it.

use std::cell::Cell;
use std::ptr::null;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A count that only its own thread raises. It is odd while that thread is inside Python.
#[derive(Default)]
pub struct Activity(AtomicU64);

struct Local {
    /// The permits that this thread holds.
    depth: Cell<usize>,
    /// A counted reference, or null. It has no destructor, since deleters run as threads end.
    activity: Cell<*const Activity>,
}

thread_local! {
    static LOCAL: Local = const { Local { depth: Cell::new(0), activity: Cell::new(null()) } };
}

impl Activity {
    /// Starts to count for this thread.
    pub fn record() -> Arc<Self> {
        let activity = Arc::new(Self(u64::from(depth() > 0).into()));
        LOCAL.with(|local| local.activity.set(Arc::into_raw(activity.clone())));
        activity
    }

    pub fn stop_recording() {
        let activity = LOCAL.with(|local| local.activity.replace(null()));
        if !activity.is_null() {
            // SAFETY: it is the reference that `record` left.
            drop(unsafe { Arc::from_raw(activity) });
        }
    }

    pub fn count(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub fn is_in_python(count: u64) -> bool {
        count % 2 == 1
    }

    pub fn note_message(&self) {
        self.raise(2);
    }

    #[inline]
    fn raise(&self, by: u64) {
        self.0.store(self.count() + by, Relaxed);
    }
}

/// The permits that this thread holds.
pub(super) fn depth() -> usize {
    LOCAL.with(|local| local.depth.get())
}

/// Counts one more permit of this thread, or one less.
#[inline]
pub(super) fn change_depth(by: isize) {
    LOCAL.with(|local| {
        let before = local.depth.replace(local.depth.get().wrapping_add_signed(by));
        // SAFETY: a pointer that is not null holds a reference.
        if let Some(activity) = unsafe { local.activity.get().as_ref() }
            && (before == 0 || local.depth.get() == 0)
        {
            activity.raise(1);
        }
    });
}
