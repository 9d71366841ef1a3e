//! Crosses a panel by way of the first-level cache, on either side.
//!
//! Source rows that compete for a few cache sets are staged: each line is copied once, and read from
//! the copy. A destination that is streamed is assembled a few columns at a time. Columns may each
//! start anywhere in a line, so each is written from one line boundary to another, with rows from
//! the panel below. Only the two ends of a whole column need ordinary stores.

use std::mem::MaybeUninit;

use super::offsets::{Columns, TABLE};
use super::panel::{Crossing, Panel};
use super::sweep::Sweep;
use crate::kernels::cursor::Cursor;
use crate::kernels::stream::write_lines;
use crate::lanes::{CACHE_LINE, Lanes, prefetch};

/// The bytes to assemble at a time, which leave the first-level cache room for the source.
const PART: usize = 20 << 10;

/// The most that are, which a block's width of bytes that become float32s can take.
const BUFFER: usize = 32 << 10;

#[repr(align(64))]
struct Lines<const N: usize>([[MaybeUninit<u8>; CACHE_LINE]; N]);

/// Where each row is in the stage.
static STAGED: [isize; TABLE] = {
    let (mut offsets, mut row) = ([0; TABLE], 0);
    while row < TABLE {
        offsets[row] = (row * CACHE_LINE) as isize;
        row += 1;
    }
    offsets
};

/// With `stages`, a step is at most a line, and the panel at least one wide. With `streams`, the
/// caller must fence afterwards.
#[inline(never)]
pub unsafe fn cross<V: Lanes>(panel: &Panel, next: Option<&Panel>, stages: bool, streams: bool) {
    let mut stage = MaybeUninit::<Lines<TABLE>>::uninit();
    for columns in panel.steps() {
        let mut step = panel.sweep(columns.clone(), next);
        // SAFETY: the step is part of the panel, as is the line of each row that is staged.
        unsafe {
            if stages {
                let back = CACHE_LINE.saturating_sub(step.readable * step.size);
                let (to, from, rows) =
                    (stage.as_mut_ptr().cast::<u8>(), step.at.src.sub(back), step.rows);
                (step.at.src, step.rows) = (to.add(back), &STAGED[..rows.len()]);
                V::enter(
                    #[inline(always)]
                    move || {
                        for (index, &row) in rows.iter().enumerate() {
                            V::copy_line(to.add(index.wrapping_mul(CACHE_LINE)), from.offset(row));
                        }
                    },
                );
            }
            if streams {
                let coming = match next {
                    Some(next) if columns.end == panel.columns.len() => (next, 0),
                    _ => (panel, columns.end),
                };
                let end = coming.0.columns.len().min(coming.1 + panel.crossing.step);
                prefetch_ends(coming.0, coming.0.targets().part(coming.1..end));
                stream::<V>(panel, &step);
            } else {
                panel.run(&mut step);
            }
        }
    }
}

/// Fetches the lines that the columns only partly cover. An ordinary store that missed the cache
/// would hold up every streaming store behind it.
#[inline]
fn prefetch_ends(panel: &Panel, columns: Columns) {
    let (length, is_first) = (panel.rows.len() * panel.crossing.dst_size, panel.rows.start == 0);
    let fetch = |column: usize, byte: usize| {
        let address =
            (panel.at.dst as usize).wrapping_add_signed(columns.offset(column)).wrapping_add(byte);
        if !address.is_multiple_of(CACHE_LINE) {
            prefetch(address);
        }
    };
    let mut column = 0;
    while (is_first || panel.is_last) && column < columns.count() {
        let end = columns.end_of_run(column, length);
        if is_first {
            fetch(column, 0);
        }
        if panel.is_last {
            fetch(end - 1, length);
        }
        column = end;
    }
}

/// Runs a step a few columns at a time, so that reading, shuffling and writing overlap.
#[inline(always)]
unsafe fn stream<V: Lanes>(panel: &Panel, step: &Sweep) {
    let mut buffer = MaybeUninit::<Lines<{ BUFFER / CACHE_LINE }>>::uninit();
    let (buffer, count) = (buffer.as_mut_ptr().cast::<u8>(), step.columns.count());
    let &Crossing { block, dst_size, sweep, .. } = panel.crossing;
    let (own, is_first, is_last) =
        (panel.rows.len() * dst_size, panel.rows.start == 0, panel.is_last);
    // Whole columns may touch. Otherwise an odd number of lines keeps them in different sets.
    let lines = (step.rows.len() * dst_size).div_ceil(CACHE_LINE) | 1;
    let may_touch = is_first && is_last && !own.is_multiple_of(16 * CACHE_LINE);
    let pitch = if may_touch { own } else { lines * CACHE_LINE };
    let width = ((PART / pitch) & block.1.wrapping_neg()).clamp(block.1, count);
    assert!(width * pitch <= BUFFER, "the panel is too high to stream");
    let parts = count.div_ceil(width);
    let share = step.ahead.rows.len().div_ceil(parts).next_multiple_of(block.0.div_ceil(4));
    let mut wanted = step.ahead.rows.chunks(share.max(1));
    let mut part = *step;
    for done in (0..parts).map(|index| index * width) {
        let columns = done.min(count - block.1)..count.min(done + width);
        part.at = Cursor { dst: buffer, src: step.at.src.wrapping_add(columns.start * step.size) };
        part.columns = Columns::Even { first: 0, pitch: pitch as isize, count: columns.len() };
        part.readable = step.readable - columns.start;
        part.ahead.rows = wanted.next().unwrap_or_default();
        part.ahead.spread(step.rows.len(), block.0);
        let (start, targets) = (step.at.dst, step.columns.part(0..columns.end));
        // SAFETY: the buffer holds the part's columns, and each run lies within the panel's rows.
        unsafe {
            sweep(&part);
            V::enter(
                #[inline(always)]
                move || {
                    let mut column = done;
                    while column < columns.end {
                        let end =
                            if may_touch { targets.end_of_run(column, own) } else { column + 1 };
                        let dst = start.offset(targets.offset(column));
                        let to_line = |byte: usize| {
                            byte + (dst as usize).wrapping_add(byte).wrapping_neg() % CACHE_LINE
                        };
                        let from = if is_first { 0 } else { to_line(0) };
                        let to = if is_last { (end - column) * own } else { to_line(own) };
                        let src = buffer.add((column - columns.start) * pitch + from);
                        write_lines::<V>(Cursor { dst: dst.add(from), src }, to - from, || ());
                        column = end;
                    }
                },
            );
        }
    }
}
