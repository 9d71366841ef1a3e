//! Frees memory without unbounded recursion.
//!
//! An import of an export holds the earlier allocation, so a tensor passed to and fro builds a
//! chain. Freeing a long chain recursively would overflow the stack.

use std::cell::{Cell, RefCell};

use crate::Backing;

const MAX_DEPTH: usize = 32;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static HAS_DEFERRED: Cell<bool> = const { Cell::new(false) };
    static DEFERRED: RefCell<Vec<Backing>> = const { RefCell::new(Vec::new()) };
}

/// Frees `backing` now, or, deep inside other such calls, before the outermost one returns.
pub fn free(backing: Backing) {
    let depth = DEPTH.get();
    if depth >= MAX_DEPTH && DEFERRED.try_with(|_| ()).is_ok() {
        DEFERRED.with_borrow_mut(|deferred| deferred.push(backing));
        HAS_DEFERRED.set(true);
        return;
    }
    DEPTH.set(depth + 1);
    backing.free();
    if depth == 0 && HAS_DEFERRED.get() {
        while let Some(deferred) = DEFERRED.with_borrow_mut(Vec::pop) {
            deferred.free();
        }
        HAS_DEFERRED.set(false);
    }
    DEPTH.set(depth);
}
