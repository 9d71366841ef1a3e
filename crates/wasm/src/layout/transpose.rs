//! Transposes squares whose side is one vector, in registers.

use core::arch::wasm32::v128;
use core::array::from_fn;

use super::axis::{Axis, Cursor, axis_at};
use crate::vector::zip;

/// The items along a block, which is one square or, where that is too little for a loop's turn, four.
const fn block_side(size: usize) -> usize {
    if size == 8 { 4 } else { 16 / size }
}

/// The index of an axis along which the source is dense, if it and the first fill a block.
pub fn axis_across(axes: &[Axis], size: usize) -> Option<usize> {
    let fills = |axis: Axis| axis.extent >= block_side(size);
    if !matches!(size, 1 | 2 | 4 | 8) || !fills(axis_at(axes, 0)) {
        return None;
    }
    (1..axes.len()).find(|&at| axes[at].from.unsigned_abs() == size && fills(axes[at]))
}

/// Zips the first half of the rows with the second. Doing so log2(`ROWS`) times transposes them.
#[inline(always)]
fn riffle<const SIZE: usize, const ROWS: usize>(rows: [v128; ROWS]) -> [v128; ROWS] {
    from_fn(|at| zip::<SIZE>(rows[at / 2], rows[at / 2 + ROWS / 2])[at % 2])
}

/// Visits every `side`th position. The last block overlaps the one before, so that it is whole.
#[inline(always)]
fn each_block(start: Cursor, axis: Axis, side: usize, visit: impl Fn(Cursor)) {
    let (mut first, last) = (0, axis.extent - side);
    loop {
        visit(start.along(axis, first));
        if first == last {
            break;
        }
        first = last.min(first + side);
    }
}

/// # Safety
/// The square of `SIDE` items that starts at `at` lies within both sides.
#[inline(always)]
unsafe fn square<const SIZE: usize, const SIDE: usize>(at: Cursor, along: Axis, across: Axis) {
    let mut rows: [v128; SIDE] = from_fn(|row| {
        // SAFETY: as the caller says.
        unsafe { at.along(along, row).from.cast::<v128>().read_unaligned() }
    });
    for _ in 0..SIDE.ilog2() {
        rows = riffle::<SIZE, SIDE>(rows);
    }
    for (row, items) in rows.into_iter().enumerate() {
        // SAFETY: as the caller says.
        unsafe { at.along(across, row).to.cast::<v128>().write_unaligned(items) }
    }
}

/// # Safety
/// The crate's rules hold, and both axes have at least the positions of a block.
unsafe fn plane<const SIZE: usize, const SIDE: usize>(start: Cursor, along: Axis, across: Axis) {
    // With these as constants, an address needs no multiplying.
    let (along, across) = (Axis { to: SIZE as isize, ..along }, Axis { from: SIZE as isize, ..across });
    let squares = block_side(SIZE) / SIDE;
    each_block(start, across, block_side(SIZE), |start| {
        each_block(start, along, block_side(SIZE), |block| {
            for each in 0..squares * squares {
                let at = block.along(along, each % squares * SIDE).along(across, each / squares * SIDE);
                // SAFETY: the square lies within the block.
                unsafe { square::<SIZE, SIDE>(at, along, across) }
            }
        });
    });
}

/// # Safety
/// The crate's rules hold, and [`axis_across`] gave `index`.
pub unsafe fn run(mut start: Cursor, axes: &mut [Axis], index: usize, size: usize) {
    axes.swap(1, index);
    let (along, mut across) = (axes[0], axes[1]);
    if across.from < 0 {
        start = start.along(across, across.extent - 1);
        across = Axis { to: -across.to, from: -across.from, ..across };
    }
    let plane = match size {
        1 => plane::<1, 16>,
        2 => plane::<2, 8>,
        4 => plane::<4, 4>,
        _ => plane::<8, 2>,
    };
    // SAFETY: both axes fill a block.
    start.each_outer(axes, 2, &|at| unsafe { plane(at, along, across) });
}
