//! Moves items one by one. A store may run into the next item, which is written later.

use core::arch::wasm32::v128;

use super::axis::{Axis, Cursor, axis_at, list_offsets};

/// A row shorter than this costs more to start than to run.
const SHORT_ROW: usize = 12;

/// # Safety
/// Both places are valid for a `Word`.
#[inline(always)]
unsafe fn move_word<Word>(to: *mut u8, from: *const u8) {
    // SAFETY: as the caller says.
    unsafe { to.cast::<Word>().write_unaligned(from.cast::<Word>().read_unaligned()) }
}

/// # Safety
/// The crate's rules hold, and an item fits in a `Word`.
unsafe fn short_items<Word>(start: Cursor, axes: &[Axis], size: usize) {
    let row = axis_at(axes, 0);
    if row.extent >= SHORT_ROW {
        let rows = axis_at(axes, 1);
        return start.each_outer(axes, 2, &|start| {
            start.each(rows, |start| {
                // SAFETY: a word starts at an item.
                start.each(row, |at| unsafe { move_word::<Word>(at.to, at.from) })
            });
        });
    }
    // Short axes join into one row, by a list of its items' offsets.
    let mut offsets = [0; 128];
    let (listed, count) = list_offsets(axes, &mut offsets, 1);
    let (offsets, rows) = (&offsets[..count], axis_at(axes, listed));
    start.each_outer(axes, listed + 1, &|start| {
        start.each(rows, |at| {
            for (item, &offset) in offsets.iter().enumerate() {
                // SAFETY: a word starts at an item.
                unsafe { move_word::<Word>(at.to.add(item * size), at.from.offset(offset)) }
            }
        });
    });
}

/// # Safety
/// The crate's rules hold.
unsafe fn long_items(start: Cursor, axes: &[Axis], size: usize) {
    let (row, pieces) = (axis_at(axes, 0), Axis { extent: size.div_ceil(32), to: 32, from: 32 });
    start.each_outer(axes, 1, &|start| {
        start.each(row, |item| {
            // SAFETY: a piece starts within an item.
            item.each(pieces, |at| unsafe {
                move_word::<v128>(at.to, at.from);
                move_word::<v128>(at.to.add(16), at.from.add(16));
            });
        });
    });
}

/// # Safety
/// The crate's rules hold.
pub unsafe fn run(start: Cursor, axes: &[Axis], size: usize) {
    let run = match size {
        ..=4 => short_items::<u32>,
        5..=16 => short_items::<v128>,
        _ => long_items,
    };
    // SAFETY: the word holds an item.
    unsafe { run(start, axes, size) }
}
