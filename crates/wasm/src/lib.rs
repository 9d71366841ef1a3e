//! Kernels that rearrange and convert one tile of a copy, in the module's own memory.
//!
//! The module has no state, and uses only the first page of the memory that it imports. The caller
//! moves tiles in and out of the other pages.
//!
//! # Safety
//! No kernel has a loop for the last few items. So the caller of each export makes sure of this:
//!
//! 1. The source and the destination are valid for the items that the arguments describe.
//! 2. Each has 256 spare bytes before and after it, which may be read and overwritten.
//! 3. Neither meets the other, or its spare bytes.

#![cfg(target_arch = "wasm32")]
#![no_std]
// An intrinsic needs a target feature, and so is no `Fn` without a closure around it.
#![allow(clippy::redundant_closure)]

mod casts;
mod layout;
mod vector;

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
