//! Transposes squares whose side is one vector, in registers.

use core::arch::wasm32::v128;
use core::array::from_fn;

use super::axis::{Axis, Cursor};
use crate::vector::riffle;

/// Byte shuffles are quicker for an axis that is shorter than this.
const THINNEST: usize = 5;

/// A plane of fewer items takes longer to start than to gather.
const SMALLEST_PLANE: usize = 64;

/// The source's rows that are finished together, while their lines are in the nearest cache.
const PANEL: usize = 64;

/// The items along a block, which is one square or, where that is too little for a loop's turn, four.
const fn block_side(size: usize) -> usize {
    if size == 8 { 4 } else { 16 / size }
}

/// The index of an axis along which the source is dense, if it and the first suit the blocks.
pub fn axis_across(axes: &[Axis], size: usize) -> Option<usize> {
    let side = matches!(size, 1 | 2 | 4 | 8).then(|| block_side(size))?;
    let is_wide = |axis: &Axis| axis.extent >= side.min(THINNEST);
    let (along, others) = axes.split_first()?;
    let at = others.iter().position(|axis| axis.from.unsigned_abs() == size && is_wide(axis))?;
    // A row that is shorter than a block's runs into the next, so that must be written after it.
    let may_overrun = at == 0 && others[0].from > 0;
    let has_enough = along.extent * others[at].extent >= SMALLEST_PLANE;
    (has_enough && is_wide(along) && (along.extent >= side || may_overrun)).then_some(at + 1)
}

/// Where `along` is short, its last row is read again. Where `across` is, the square starts before
/// the source's rows, and the rows that this adds are written to the first, before it is.
///
/// # Safety
/// The crate's rules hold. The square at `at` is within both axes, or at the start of a short one.
#[inline(always)]
unsafe fn square<const SIZE: usize, const SIDE: usize>(at: Cursor, along: Axis, across: Axis) {
    let lacking = if SIDE > THINNEST { SIDE.saturating_sub(across.extent) } else { 0 };
    let last = if SIDE > THINNEST { along.extent - 1 } else { SIDE };
    let mut rows: [v128; SIDE] = from_fn(|row| {
        let from = at.along(along, row.min(last)).from;
        // SAFETY: the vector is within the source, or the spare bytes before it.
        unsafe { from.sub(lacking * SIZE).cast::<v128>().read_unaligned() }
    });
    for _ in 0..SIDE.ilog2() {
        rows = riffle::<SIZE, SIDE>(rows);
    }
    for (row, items) in rows.into_iter().enumerate() {
        // SAFETY: the vector starts within the destination.
        unsafe { at.along(across, row.saturating_sub(lacking)).store(0, items) }
    }
}

/// # Safety
/// As for [`run`].
unsafe fn plane<const SIZE: usize, const SIDE: usize>(start: Cursor, along: Axis, across: Axis) {
    // With these as constants, an address needs no multiplying.
    let along = Axis { to: SIZE as isize, ..along };
    let across = Axis { from: SIZE as isize, ..across };
    let (side, squares) = (block_side(SIZE), block_side(SIZE) / SIDE);
    for first in (0..along.extent).step_by(PANEL) {
        let panel = [first, along.extent.min(first + PANEL)];
        start.each_block(across, [0, across.extent], side, |start| {
            start.each_block(along, panel, side, |block| {
                for each in 0..squares * squares {
                    let (row, column) = (each % squares * SIDE, each / squares * SIDE);
                    let at = block.along(along, row).along(across, column);
                    // SAFETY: the square is within its block.
                    unsafe { square::<SIZE, SIDE>(at, along, across) }
                }
            });
        });
    }
}

/// # Safety
/// The crate's rules hold, and [`axis_across`] gave `index`.
pub unsafe fn run(start: Cursor, axes: &mut [Axis], index: usize, size: usize) {
    axes.swap(1, index);
    let (along, (start, across)) = (axes[0], start.reading_forwards(axes[1]));
    let plane = match size {
        1 => plane::<1, 16>,
        2 => plane::<2, 8>,
        4 => plane::<4, 4>,
        _ => plane::<8, 2>,
    };
    // SAFETY: the caller vouches for every position.
    start.each_outer(axes, 2, &|at| unsafe { plane(at, along, across) });
}
