//! The general gather: items of any size, at any strides, without a call for each.

use super::cursor::{Cursor, other_axes, peel};
use crate::plan::{Axis, Kind, Plan};

/// Copies the items of two axes, the first fastest.
type Loop = unsafe fn(Cursor, Axis, Axis, usize);

/// An inner loop shorter than this costs more to start than to run.
const SHORT: usize = 8;

/// From this size the system's memcpy repays its call.
const LONG: usize = 256;

pub unsafe fn copy(plan: &Plan) {
    let size = plan.itemsize;
    let (mut inner, rest) = peel(&plan.axes);
    let others;
    let (mut outer, rest) = match plan.kind() {
        Kind::Transpose { axis } | Kind::Deinterleave { axis } if axis > 1 => {
            others = other_axes(plan, |index| index == 0 || index == axis);
            (plan.axes[axis], others.as_slice())
        }
        _ => peel(rest),
    };
    if inner.extent < SHORT && outer.extent > inner.extent && size <= 16 {
        (inner, outer) = (outer, inner);
    }
    let spills = inner.dst as usize == size && inner.src.unsigned_abs() >= size;
    let run: Loop = match size {
        1 => exact::<1>,
        2 => exact::<2>,
        4 => exact::<4>,
        8 => exact::<8>,
        16 => exact::<16>,
        3 if spills => rounded_up::<2, 4>,
        5..8 if spills => rounded_up::<4, 8>,
        9..16 if spills => rounded_up::<8, 16>,
        3 => both_ends::<2>,
        5..8 => both_ends::<4>,
        9..16 => both_ends::<8>,
        17..=32 => both_ends::<16>,
        33..=64 => both_ends::<32>,
        65..LONG => chunked,
        _ => long,
    };
    // SAFETY: the loop suits the size, and visits the plan's items.
    Cursor::start(plan).each(rest, &mut |at| unsafe { run(at, inner, outer, size) });
}

/// Moves the `N` bytes at `offset`.
#[inline(always)]
unsafe fn piece<const N: usize>(at: Cursor, offset: usize) {
    // SAFETY: the caller keeps the piece within both sides.
    unsafe { at.dst.add(offset).copy_from_nonoverlapping(at.src.add(offset), N) }
}

/// Moves an item of `N` to `2 * N` bytes.
#[inline(always)]
pub unsafe fn ends<const N: usize>(at: Cursor, size: usize) {
    // SAFETY: both pieces lie within the item.
    unsafe {
        piece::<N>(at, 0);
        piece::<N>(at, size.wrapping_sub(N));
    }
}

#[inline(always)]
fn row(mut at: Cursor, axis: Axis, item: impl Fn(Cursor)) {
    for _ in 0..axis.extent / 4 {
        (0..4).for_each(|index| item(at.along(axis, index)));
        at = at.along(axis, 4);
    }
    (0..axis.extent % 4).for_each(|index| item(at.along(axis, index)));
}

#[inline(always)]
fn grid(at: Cursor, inner: Axis, outer: Axis, item: impl Fn(Cursor) + Copy) {
    (0..outer.extent).for_each(|index| row(at.along(outer, index), inner, item));
}

unsafe fn exact<const N: usize>(at: Cursor, inner: Axis, outer: Axis, _: usize) {
    // SAFETY: the piece is the item.
    grid(at, inner, outer, |at| unsafe { piece::<N>(at, 0) });
}

unsafe fn both_ends<const N: usize>(at: Cursor, inner: Axis, outer: Axis, size: usize) {
    // SAFETY: the size is from `N` to `2 * N`.
    grid(at, inner, outer, |at| unsafe { ends::<N>(at, size) });
}

/// Moves `WIDE` bytes for each item of a dense row, where the next item overwrites the excess.
unsafe fn rounded_up<const N: usize, const WIDE: usize>(
    at: Cursor,
    inner: Axis,
    outer: Axis,
    size: usize,
) {
    let middle = Axis { extent: inner.extent.saturating_sub(2), ..inner };
    for index in 0..outer.extent {
        let first = at.along(outer, index);
        // SAFETY: `WIDE` is under twice the size, and a middle item has a whole item above it on
        // each side. The first and the last are moved exactly.
        unsafe {
            ends::<N>(first, size);
            row(first.along(inner, 1), middle, |at| piece::<WIDE>(at, 0));
            ends::<N>(first.along(inner, inner.extent - 1), size);
        }
    }
}

unsafe fn chunked(at: Cursor, inner: Axis, outer: Axis, size: usize) {
    // SAFETY: every piece lies within the item, which has over 64 bytes and under 256.
    grid(at, inner, outer, |at| unsafe {
        piece::<64>(at, 0);
        if size > 128 {
            piece::<64>(at, 64);
        }
        if size > 192 {
            piece::<64>(at, 128);
        }
        piece::<64>(at, size.wrapping_sub(64));
    });
}

unsafe fn long(at: Cursor, inner: Axis, outer: Axis, size: usize) {
    // SAFETY: this moves exactly the item.
    grid(at, inner, outer, |at| unsafe { at.dst.copy_from_nonoverlapping(at.src, size) });
}
