//! Launches the kernels of `kernels/batch.cu` that check indices and pick rows.

use std::ops::Range;

use strided_copy::plan::{Axis, Plan};
use strided_core::Result;

use super::arguments::{Arguments, Loop, THREADS, Words, blocks_for, check_axes};
use super::modules::Source;
use crate::Operation;

#[repr(C)]
struct TakeArguments {
    walk: Arguments,
    indices: u64,
    /// The extent and the stride of the source's axis that the indices count along.
    rows: i64,
    row_step: i64,
}

#[repr(C)]
struct CheckArguments {
    indices: u64,
    count: u64,
    result: u64,
    lowest: i64,
    end: i64,
}

/// Copies a row for each of the 64-bit indices at `indices`. `row` is the copy of the source's first
/// row to the destination's, and `picks` are the indices' axes, with the indices as their source.
///
/// # Safety
/// 1. Every row is in bounds on both sides, which do not overlap, and the operation's device can reach
///    them.
/// 2. Every index is within `rows`, counting from either end.
pub unsafe fn pick(
    operation: &Operation,
    row: &Plan,
    picks: &[Axis],
    indices: usize,
    (rows, row_step): (usize, isize),
) -> Result<()> {
    let places = picks.iter().fold(row_step, |places, axis| places | axis.dst);
    let words = Words::new(row, places as usize)?;
    let within = words.axes.iter().map(|&axis| (axis, 0));
    let across = picks.iter().map(|&axis| (Axis { src: 0, ..axis }, axis.src));
    let mut axes: Vec<_> = within.chain(across).collect();
    check_axes(axes.len())?;
    axes.sort_by_key(|(axis, _)| axis.dst.unsigned_abs());
    let to_loop = |(axis, among_indices): (Axis, isize)| {
        let mut each = Loop::new(axis, 64);
        each.last = among_indices as u64;
        each
    };
    let loops: Vec<_> = axes.into_iter().map(to_loop).collect();
    let walk = Arguments::new(words.dst, words.src, &loops, &[]);
    let (name, grid) = (format!("take_{}", words.word), walk.grid());
    let arguments = TakeArguments {
        walk,
        indices: indices as u64,
        rows: rows as i64,
        row_step: row_step as i64,
    };
    // SAFETY: the caller's promise.
    unsafe { Source::Batch.launch(operation, &name, grid, &arguments) }
}

/// Lowers the 8 bytes at `result` to the position of the first index that is not `allowed`.
///
/// # Safety
/// The operation's device can reach `result`, and `count` 64-bit indices, at least one, at `indices`.
pub unsafe fn check(
    operation: &Operation,
    (indices, count): (usize, usize),
    allowed: Range<i64>,
    result: usize,
) -> Result<()> {
    let arguments = CheckArguments {
        indices: indices as u64,
        count: count as u64,
        result: result as u64,
        lowest: allowed.start,
        end: allowed.end,
    };
    let grid = [blocks_for(count, THREADS), 1];
    // SAFETY: the caller's promise.
    unsafe { Source::Batch.launch(operation, "check_indices", grid, &arguments) }
}
