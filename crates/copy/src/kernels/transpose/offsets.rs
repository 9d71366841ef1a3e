//! Where the rows and the columns of a panel are.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::kernels::cursor::Cursor;
use crate::kernels::walk::Walk;
use crate::lanes::CACHE_LINE;
use crate::plan::Axis;

/// The most rows that a panel may be asked to have, and columns if they are not evenly spaced.
pub const MOST_HEIGHT: usize = 512;
pub const MOST_LISTED: usize = MOST_HEIGHT;

/// The most offsets in a table. A panel may take half as much again, and a line from each neighbour.
pub const TABLE: usize = MOST_HEIGHT + MOST_HEIGHT / 2 + 2 * CACHE_LINE;

pub type Room = [MaybeUninit<isize>; TABLE];

/// The offsets of some positions along a side.
pub struct Table<'a> {
    positions: Range<usize>,
    room: &'a mut Room,
}

impl<'a> Table<'a> {
    #[inline]
    pub fn new(room: &'a mut Room) -> Self {
        Self { positions: 0..0, room }
    }

    #[inline]
    pub fn offsets(&self) -> &[isize] {
        // SAFETY: `set` has written that many.
        unsafe { std::slice::from_raw_parts(self.room.as_ptr().cast(), self.positions.len()) }
    }

    /// Lists them, unless they are listed already.
    #[inline(always)]
    pub fn set(
        &mut self,
        positions: Range<usize>,
        axes: &[Axis],
        offset: impl Fn(Cursor) -> isize,
    ) {
        if self.positions == positions {
            return;
        }
        let (inner, mut slots) = (axes[0], &mut self.room[..positions.len()]);
        let fill = |slots: &mut [MaybeUninit<isize>], mut at: Cursor| {
            for slot in slots {
                slot.write(offset(at));
                at = at.along(inner, 1);
            }
        };
        if axes.len() == 1 {
            fill(slots, Cursor::ZERO.along(inner, positions.start));
        } else {
            let mut walk = Walk::new(Cursor::ZERO, &axes[1..], positions.start / inner.extent);
            let mut first = positions.start % inner.extent;
            while !slots.is_empty() {
                let run;
                (run, slots) = slots.split_at_mut(slots.len().min(inner.extent - first));
                fill(run, walk.step().along(inner, std::mem::take(&mut first)));
            }
        }
        self.positions = positions;
    }
}

/// Some columns, by their offsets in the destination.
#[derive(Clone, Copy)]
pub enum Columns<'a> {
    Even { first: isize, pitch: isize, count: usize },
    Listed(&'a [isize]),
}

impl Columns<'_> {
    #[inline(always)]
    pub fn count(self) -> usize {
        match self {
            Self::Even { count, .. } => count,
            Self::Listed(offsets) => offsets.len(),
        }
    }

    #[inline(always)]
    pub fn offset(self, column: usize) -> isize {
        match self {
            Self::Even { first, pitch, .. } => {
                first.wrapping_add(pitch.wrapping_mul(column as isize))
            }
            Self::Listed(offsets) => offsets[column],
        }
    }

    /// The end of the run of columns from `first` that each start where the one before ends.
    #[inline(always)]
    pub fn end_of_run(self, first: usize, length: usize) -> usize {
        match self {
            Self::Even { pitch, count, .. } if pitch as usize == length => count,
            Self::Even { .. } => first + 1,
            Self::Listed(offsets) => {
                let touch = |pair: &&[isize]| pair[1].wrapping_sub(pair[0]) as usize == length;
                first + 1 + offsets[first..].windows(2).take_while(touch).count()
            }
        }
    }

    #[inline(always)]
    pub fn part(self, columns: Range<usize>) -> Self {
        match self {
            Self::Even { pitch, .. } => {
                Self::Even { first: self.offset(columns.start), pitch, count: columns.len() }
            }
            Self::Listed(offsets) => Self::Listed(&offsets[columns]),
        }
    }
}
