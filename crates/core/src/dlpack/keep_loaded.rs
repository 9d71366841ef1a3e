//! Keeps the code of a producer's deleter in memory.
//!
//! Node unloads an addon when the last worker that loaded it ends, but a tensor that the addon made
//! may by then be held on another thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::library;

thread_local! {
    static LAST: Cell<usize> = const { Cell::new(0) };
    static KEPT: RefCell<BTreeSet<usize>> = const { RefCell::new(BTreeSet::new()) };
}

/// Makes the library that contains `code`, if one does, stay loaded until the process ends.
pub fn keep_loaded(code: usize) {
    if LAST.replace(code) != code
        && KEPT.try_with(|kept| kept.borrow_mut().insert(code)) != Ok(false)
    {
        library::pin(code as *const _);
    }
}
