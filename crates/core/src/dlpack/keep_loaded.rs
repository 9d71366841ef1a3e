//! Keeps the code of a producer's deleter in memory.
//!
//! Node unloads an addon when the last worker that loaded it ends, but a tensor that the addon made
//! may by then be held on another thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

thread_local! {
    static LAST: Cell<usize> = const { Cell::new(0) };
    static KEPT: RefCell<BTreeSet<usize>> = const { RefCell::new(BTreeSet::new()) };
}

/// Makes the library that contains `code`, if one does, stay loaded until the process ends.
pub fn keep_loaded(code: usize) {
    if LAST.replace(code) != code
        && KEPT.try_with(|kept| kept.borrow_mut().insert(code)) != Ok(false)
    {
        pin_library(code);
    }
}

#[cfg(unix)]
fn pin_library(code: usize) {
    // SAFETY: all zeros is a valid `Dl_info`, whose name lives while the library does. The handle is
    // never closed, and `RTLD_NOLOAD` keeps any code from running.
    unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        if libc::dladdr(code as *const _, &mut info) != 0 && !info.dli_fname.is_null() {
            libc::dlopen(info.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        }
    }
}

#[cfg(windows)]
fn pin_library(code: usize) {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, address: usize, module: *mut usize) -> i32;
    }
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    // SAFETY: the address is only looked up, and the output is writable.
    unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, code, &mut 0) };
}
