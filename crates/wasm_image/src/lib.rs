//! The picture kernels of `crates/copy`, for the back end without the addon.
//!
//! The module has no state, and uses only the first page of the memory that it imports. Each export
//! has the safety duties of the kernel that it calls.

#![cfg(target_arch = "wasm32")]
#![no_std]

mod lanes;
#[path = "../../copy/src/picture/passes.rs"]
mod passes;
#[path = "../../copy/src/picture/yuv.rs"]
mod yuv;

use core::arch::wasm32::v128;

/// Resizes any number of rows across. `columns` is a [`passes::Columns`], as seven uint32s.
#[unsafe(no_mangle)]
unsafe extern "C" fn across(
    to: *mut u8,
    pitch: usize,
    from: *const u8,
    stride: isize,
    rows: usize,
    columns: &passes::Columns,
) {
    let group = passes::rows_at_once::<v128>();
    for first in (0..rows).step_by(group) {
        let to = (to.wrapping_add(first * pitch), pitch);
        let from = (from.wrapping_offset(first as isize * stride), stride);
        // SAFETY: the caller's promise.
        unsafe { passes::across::<v128>(to, from, (rows - first).min(group), columns) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn down(
    to: *mut u8,
    from: *const u8,
    pitch: usize,
    bytes: usize,
    weights: *const i16,
    taps: usize,
) {
    // SAFETY: the caller's promise.
    unsafe { passes::down::<v128>(to, (from, pitch), bytes, (weights, taps)) }
}

/// Converts one row. Its U and V are paired if `v` is the byte after `u`.
#[unsafe(no_mangle)]
unsafe extern "C" fn yuv(
    to: *mut u8,
    y: *const u8,
    u: *const u8,
    v: *const u8,
    width: usize,
    matrix: &yuv::Matrix,
) {
    let row = yuv::Row { y, u, v, is_paired: v == u.wrapping_add(1), width };
    // SAFETY: the caller's promise.
    unsafe { yuv::convert::<v128>(to, &row, matrix) }
}

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}
