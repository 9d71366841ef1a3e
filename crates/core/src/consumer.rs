//! Tells when it is another library that lets go of memory, which it may do at any moment.

use std::cell::Cell;

thread_local! {
    static IS_LETTING_GO: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside [`let_go`].
pub fn is_letting_go() -> bool {
    IS_LETTING_GO.get()
}

/// Drops what a consumer held.
pub fn let_go<T>(held: T) {
    let outer = IS_LETTING_GO.replace(true);
    drop(held);
    IS_LETTING_GO.set(outer);
}
