//! One panel of a matrix. It is crossed in steps of a few cache lines of each source row.

use std::ops::Range;

use super::offsets::{Columns, Room, Table};
use super::sweep::{Ahead, Loop, Sweep};
use crate::kernels::cursor::{Cursor, ONCE};
use crate::lanes::CACHE_LINE;

/// How every panel of a copy is crossed.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub sweep: Loop,
    /// The rows and the columns of a block.
    pub block: (usize, usize),
    pub dst_size: usize,
    pub src_size: usize,
    /// How far apart the columns are in the destination, if evenly.
    pub pitch: Option<isize>,
    /// The columns in a step.
    pub step: usize,
    /// Whether the source is fetched a panel ahead, by whole rows, rather than a step ahead.
    pub is_narrow: bool,
    /// Whether most of the source's rows start where the one before ends.
    pub rows_touch: bool,
    /// Whether the source's rows all start at the same place in a cache line.
    pub is_level: bool,
}

pub struct Panel<'a> {
    pub crossing: &'a Crossing,
    /// The source's first column, and the destination's first row.
    pub at: Cursor,
    pub rows: Range<usize>,
    pub columns: Range<usize>,
    pub is_last: bool,
    /// These may run on into the panel below.
    pub sources: Table<'a>,
    /// These are listed only if they are not evenly spaced.
    pub targets: Table<'a>,
}

impl<'a> Panel<'a> {
    #[inline]
    pub fn empty(crossing: &'a Crossing, [sources, targets]: &'a mut [Room; 2]) -> Self {
        let (sources, targets) = (Table::new(sources), Table::new(targets));
        Self {
            crossing,
            at: Cursor::ZERO,
            rows: 0..0,
            columns: 0..0,
            is_last: false,
            sources,
            targets,
        }
    }

    #[inline(always)]
    pub fn targets(&self) -> Columns<'_> {
        match self.crossing.pitch {
            Some(pitch) => Columns::Even {
                first: pitch.wrapping_mul(self.columns.start as isize),
                pitch,
                count: self.columns.len(),
            },
            None => Columns::Listed(self.targets.offsets()),
        }
    }

    /// The columns of each step. If it can, the first ends where the source's cache lines do.
    #[inline(always)]
    pub fn steps(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (&Crossing { step, block: (_, least), src_size, .. }, width) =
            (self.crossing, self.columns.len());
        let mut next = (0, step);
        let lead = (self.at.src as usize).wrapping_neg() % CACHE_LINE;
        if self.crossing.is_level && lead >= src_size && width * src_size >= 8 * CACHE_LINE {
            next.1 = (lead / src_size).min(step);
        }
        std::iter::from_fn(move || {
            let (first, end) = next;
            next = (end, end + step);
            (first < width).then(|| first.min(width - least)..end.clamp(least, width))
        })
    }

    /// A step. Given the `next` panel, it fetches the source of the step after it.
    #[inline(always)]
    pub fn sweep<'b>(&'b self, columns: Range<usize>, next: Option<&'b Self>) -> Sweep<'b> {
        let size = self.crossing.src_size;
        Sweep {
            at: Cursor { src: self.at.src.wrapping_add(columns.start * size), ..self.at },
            rows: self.sources.offsets(),
            size,
            repeat: ONCE,
            readable: self.columns.len() - columns.start,
            ahead: match next {
                None => Ahead::default(),
                Some(next) if self.crossing.is_narrow => {
                    next.share_of_source(&columns, self.columns.len())
                }
                Some(_) if columns.end < self.columns.len() => self.source_from(columns.end),
                Some(next) => next.source_from(0),
            },
            columns: self.targets().part(columns),
        }
    }

    #[inline(always)]
    fn source_from(&self, first: usize) -> Ahead<'_> {
        let &Crossing { step, src_size, .. } = self.crossing;
        let end = (first + step).min(self.columns.len());
        // The step before has brought the line in which this one starts, unless it is the first.
        let before = (end - first) * src_size - 1 + if first == 0 { CACHE_LINE - 1 } else { 0 };
        let last = (self.at.src as usize).wrapping_add(end * src_size - 1);
        Ahead { last, before, rows: self.sources.offsets(), pace: 0 }
    }

    /// As large a share of its rows as `columns` are of `width`.
    #[inline(always)]
    fn share_of_source(&self, columns: &Range<usize>, width: usize) -> Ahead<'_> {
        let (rows, length) = (self.sources.offsets(), self.columns.len() * self.crossing.src_size);
        Ahead {
            last: (self.at.src as usize).wrapping_add(length - 1),
            before: length - 1 + if self.crossing.rows_touch { 0 } else { CACHE_LINE - 1 },
            rows: &rows[rows.len() * columns.start / width..rows.len() * columns.end / width],
            pace: 0,
        }
    }

    /// Goes straight from the source to the destination.
    #[inline(always)]
    pub unsafe fn cross(&self, next: Option<&Self>) {
        for columns in self.steps() {
            // SAFETY: the step is part of the panel.
            unsafe { self.run(&mut self.sweep(columns, next)) };
        }
    }

    /// Runs one of its steps, with the fetching spread over that.
    #[inline(always)]
    pub unsafe fn run(&self, step: &mut Sweep) {
        step.ahead.spread(step.rows.len(), self.crossing.block.0);
        // SAFETY: the caller gives a valid step.
        unsafe { (self.crossing.sweep)(step) }
    }
}
