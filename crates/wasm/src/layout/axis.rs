//! The axes of a tile, and the walk along them.

use core::arch::wasm32::v128;

/// An extent, and the step in bytes on each side.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Axis {
    pub extent: usize,
    pub to: isize,
    pub from: isize,
}

/// The axis at `index`, or one of a single position if there are fewer.
pub fn axis_at(axes: &[Axis], index: usize) -> Axis {
    axes.get(index).copied().unwrap_or(Axis { extent: 1, to: 0, from: 0 })
}

/// A place on both sides.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub to: *mut u8,
    pub from: *const u8,
}

impl Cursor {
    #[inline(always)]
    pub fn along(self, axis: Axis, steps: usize) -> Self {
        Self {
            to: self.to.wrapping_offset(axis.to * steps as isize),
            from: self.from.wrapping_offset(axis.from * steps as isize),
        }
    }

    /// The same positions of `axis`, from the end at which the source is lowest.
    pub fn reading_forwards(self, axis: Axis) -> (Self, Axis) {
        if axis.from >= 0 {
            return (self, axis);
        }
        (self.along(axis, axis.extent - 1), Axis { to: -axis.to, from: -axis.from, ..axis })
    }

    /// # Safety
    /// The source is valid for a vector at `offset`.
    #[inline(always)]
    pub unsafe fn load(self, offset: usize) -> v128 {
        // SAFETY: as the caller says.
        unsafe { self.from.add(offset).cast::<v128>().read_unaligned() }
    }

    /// # Safety
    /// The destination is valid for a vector at `offset`.
    #[inline(always)]
    pub unsafe fn store(self, offset: usize, vector: v128) {
        // SAFETY: as the caller says.
        unsafe { self.to.add(offset).cast::<v128>().write_unaligned(vector) }
    }

    /// Visits a block at every `side`th of `positions`. The last of an axis overlaps the one before.
    #[inline(always)]
    pub fn each_block(self, axis: Axis, positions: [usize; 2], side: usize, visit: impl Fn(Self)) {
        let ([mut first, end], last) = (positions, axis.extent.saturating_sub(side));
        while first < end {
            visit(self.along(axis, first.min(last)));
            first += side;
        }
    }

    /// Visits each position of one axis.
    #[inline(always)]
    pub fn each(mut self, axis: Axis, visit: impl Fn(Self)) {
        for _ in 0..axis.extent {
            visit(self);
            self = self.along(axis, 1);
        }
    }

    /// Visits each position of the axes after the first `inner`, in the destination's order.
    #[inline(never)]
    pub fn each_outer(self, axes: &[Axis], inner: usize, visit: &dyn Fn(Self)) {
        match axes.split_last() {
            Some((&last, rest)) if rest.len() >= inner => {
                self.each(last, |at| at.each_outer(rest, inner, visit));
            }
            _ => visit(self),
        }
    }
}

/// Lists the source's offsets for as many of the first axes as fit in `offsets`. The first `count`
/// entries are those within one item. Gives the number of axes, and of entries.
pub fn list_offsets(axes: &[Axis], offsets: &mut [isize], mut count: usize) -> (usize, usize) {
    let mut listed = 0;
    for axis in axes {
        let Some(room) = offsets.get_mut(..count * axis.extent) else { break };
        for at in count..room.len() {
            room[at] = room[at - count] + axis.from;
        }
        (listed, count) = (listed + 1, room.len());
    }
    (listed, count)
}
