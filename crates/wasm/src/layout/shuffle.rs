//! Makes each vector of the destination from a few of the source, by byte shuffles. That covers
//! swapped, dropped and repeated channels, reversals, small steps, and planes of wider items.

use core::arch::wasm32::*;
use core::array::from_fn;

use super::axis::{Axis, Cursor, axis_at, list_offsets};

const MOST_WINDOWS: usize = 4;

/// With a window's own bytes, this is within the spare bytes around the source.
const MOST_OVERRUN: usize = 128;

/// A shuffle gives 0 for this index.
const NOTHING: u8 = 0x80;

/// How to make a group: up to 16 bytes of the destination, from windows of 16 in the source.
pub struct Shuffle {
    /// The number of axes that lie whole within a group.
    inner: usize,
    /// The groups along the axis after those. The last may run past its end.
    groups: Axis,
    windows: usize,
    starts: [isize; MOST_WINDOWS],
    masks: [[u8; 16]; MOST_WINDOWS],
}

impl Shuffle {
    /// `None` if moving the items one by one takes fewer loads.
    pub fn new(axes: &[Axis], size: usize) -> Option<Self> {
        if size > 8 {
            return None;
        }
        let mut offsets: [isize; 16] = from_fn(|byte| byte as isize);
        let (inner, cell) = list_offsets(axes, &mut offsets, size);
        let (row, cells) = (*axes.get(inner)?, 16 / cell);
        // The last group reads as far beyond the row as the cells that it lacks.
        if row.from.unsigned_abs() * (cells - 1) > MOST_OVERRUN {
            return None;
        }
        let (_, bytes) = list_offsets(&[Axis { extent: cells, ..row }], &mut offsets, cell);
        let groups = Axis {
            extent: row.extent.div_ceil(cells),
            to: bytes as isize,
            from: row.from * cells as isize,
        };
        let masks = [[NOTHING; 16]; MOST_WINDOWS];
        let mut shuffle = Self { inner, groups, windows: 0, starts: [0; MOST_WINDOWS], masks };
        let (offsets, mut covered) = (offsets.get(..bytes)?, isize::MIN);
        while let Some(start) = offsets.iter().copied().filter(|&offset| offset >= covered).min() {
            covered = start + 16;
            *shuffle.starts.get_mut(shuffle.windows)? = start;
            for (index, offset) in shuffle.masks[shuffle.windows].iter_mut().zip(offsets) {
                if (start..covered).contains(offset) {
                    *index = (offset - start) as u8;
                }
            }
            shuffle.windows += 1;
        }
        (shuffle.windows * size <= bytes).then_some(shuffle)
    }

    /// A store runs into the next group, which is written later.
    ///
    /// # Safety
    /// As for [`Self::run`].
    unsafe fn rows<const WINDOWS: usize>(&self, start: Cursor, rows: Axis) {
        let (groups, starts) = (self.groups, self.starts);
        let masks: [v128; WINDOWS] = from_fn(|window| {
            // SAFETY: a mask has 16 bytes.
            unsafe { self.masks[window].as_ptr().cast::<v128>().read_unaligned() }
        });
        start.each(rows, |start| {
            start.each(groups, |at| {
                let mut group = u64x2_splat(0);
                for (mask, start) in masks.into_iter().zip(starts) {
                    // SAFETY: a window starts at most `MOST_OVERRUN` bytes outside the source.
                    let bytes = unsafe { at.from.offset(start).cast::<v128>().read_unaligned() };
                    group = v128_or(group, u8x16_swizzle(bytes, mask));
                }
                // SAFETY: a group starts within the destination.
                unsafe { at.store(0, group) }
            });
        });
    }

    /// # Safety
    /// The crate's rules hold, and `axes` are those that this was made for.
    pub unsafe fn run(&self, start: Cursor, axes: &[Axis]) {
        let run = match self.windows {
            1 => Self::rows::<1>,
            2 => Self::rows::<2>,
            3 => Self::rows::<3>,
            _ => Self::rows::<4>,
        };
        let rows = axis_at(axes, self.inner + 1);
        // SAFETY: the caller vouches for every position.
        start.each_outer(axes, self.inner + 2, &|at| unsafe { run(self, at, rows) });
    }
}
