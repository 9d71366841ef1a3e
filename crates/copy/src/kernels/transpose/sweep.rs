//! Covers a few columns with blocks, from the first row to the last.

use std::ptr::null;

use super::offsets::Columns;
use crate::kernels::cursor::Cursor;
use crate::lanes::{CACHE_LINE, prefetch_near};
use crate::plan::Axis;

/// The offsets that the registers have room for.
const GROUP: usize = 8;

/// The source to fetch during a sweep.
#[derive(Clone, Copy, Default)]
pub struct Ahead<'a> {
    /// The last byte to fetch of the row at offset 0, and how many come before it.
    pub last: usize,
    pub before: usize,
    pub rows: &'a [isize],
    /// The rows to fetch with each row of blocks, in quarters of a block's own.
    pub pace: usize,
}

/// Part of a matrix, at least a block high and wide.
#[derive(Clone, Copy)]
pub struct Sweep<'a> {
    /// The source's first column, and the destination's first row.
    pub at: Cursor,
    /// The source offset of each row.
    pub rows: &'a [isize],
    pub columns: Columns<'a>,
    /// The size of an item, for the blocks that take several.
    pub size: usize,
    /// The items that may be read along each row.
    pub readable: usize,
    pub ahead: Ahead<'a>,
    /// Leads to the same part of further matrices.
    pub repeat: Axis,
}

pub type Loop = unsafe fn(&Sweep);

/// Where one block is.
#[derive(Clone, Copy)]
pub struct Corner {
    dst: *mut u8,
    /// The start of each of its rows, if they are few; otherwise of the matrix, with their offsets.
    starts: [*const u8; GROUP],
    rows: Option<*const isize>,
    /// How far along the rows it is.
    byte: usize,
    columns: *const isize,
    pitch: Option<isize>,
    pub column: usize,
}

impl Corner {
    #[inline(always)]
    pub unsafe fn src(self, row: usize) -> *const u8 {
        // SAFETY: the caller names one of the block's rows.
        unsafe {
            match self.rows {
                Some(offsets) => self.starts[0].wrapping_add(self.byte).offset(*offsets.add(row)),
                None => self.starts[row % GROUP].add(self.byte),
            }
        }
    }

    /// Gives `store` the number and the address of each of the block's `count` columns, from `first`.
    ///
    /// A load may have to wait until the addresses of all earlier stores are known, which makes a
    /// chain of any loop that loads an offset before each store. So offsets are worked out where they
    /// can be, and otherwise loaded several at a time.
    #[inline(always)]
    pub unsafe fn each_column(self, first: usize, count: usize, store: impl Fn(usize, *mut u8)) {
        if let Some(pitch) = self.pitch {
            let mut dst = self.dst.wrapping_offset(pitch.wrapping_mul(first as isize));
            for column in 0..count {
                store(column, dst);
                dst = dst.wrapping_offset(pitch);
            }
            return;
        }
        for group in 0..count.div_ceil(GROUP) {
            let mut offsets = [0; GROUP];
            for (index, offset) in offsets[..count.min(GROUP)].iter_mut().enumerate() {
                // SAFETY: the caller names the block's own columns.
                *offset = unsafe { *self.columns.add(first + group * GROUP + index) };
            }
            for (index, &offset) in offsets[..count.min(GROUP)].iter().enumerate() {
                store(group * GROUP + index, self.dst.wrapping_offset(offset));
            }
        }
    }
}

impl Ahead<'_> {
    /// Spreads the rows over a sweep of `rows` by blocks of `height`.
    #[inline]
    pub fn spread(&mut self, rows: usize, height: usize) {
        if !self.rows.is_empty() {
            self.pace = (self.rows.len() * height).div_ceil(rows * height.div_ceil(4));
        }
    }

    #[inline(always)]
    fn advance(&mut self, height: usize) {
        for _ in 0..self.pace {
            let Some((now, later)) = self.rows.split_at_checked(height.div_ceil(4)) else { return };
            self.rows = later;
            let mut byte = self.last.wrapping_sub(self.before & !(CACHE_LINE - 1));
            loop {
                now.iter().for_each(|&offset| prefetch_near(byte.wrapping_add_signed(offset)));
                if byte == self.last {
                    break;
                }
                byte = byte.wrapping_add(CACHE_LINE);
            }
        }
    }
}

impl Sweep<'_> {
    /// Visits blocks of `height` by `width`. The last of each side steps back to fit.
    #[inline(always)]
    pub fn cover(
        &self,
        (height, width): (usize, usize),
        (dst_size, src_size): (usize, usize),
        block: impl Fn(Corner),
    ) {
        // Each is compiled apart.
        let (shape, sizes) = ((height, width), (dst_size, src_size));
        match self.columns {
            Columns::Listed(offsets) => {
                self.cover_by(0, None, offsets.as_ptr(), shape, sizes, &block)
            }
            Columns::Even { first, pitch, .. } => {
                self.cover_by(first, Some(pitch), null(), shape, sizes, &block)
            }
        }
    }

    #[inline(always)]
    fn cover_by(
        &self,
        first: isize,
        pitch: Option<isize>,
        columns: *const isize,
        (height, width): (usize, usize),
        (dst_size, src_size): (usize, usize),
        block: &impl Fn(Corner),
    ) {
        let Self { mut at, rows, mut ahead, repeat, .. } = *self;
        let (last_row, last_column) = (rows.len() - height, self.columns.count() - width);
        let (mut next_row, mut matrices) = (0, repeat.extent);
        while matrices > 0 {
            let start = at.dst.wrapping_offset(first);
            ahead.advance(height);
            let (row, mut column) = (next_row.min(last_row), 0_usize);
            let (offsets, mut starts) = (rows.as_ptr().wrapping_add(row), [at.src; GROUP]);
            if height <= GROUP {
                for (index, start) in starts[..height].iter_mut().enumerate() {
                    // SAFETY: the block's rows are among the sweep's.
                    *start = at.src.wrapping_offset(unsafe { *offsets.add(index) });
                }
            }
            loop {
                let along = pitch.map_or(0, |pitch| pitch.wrapping_mul(column as isize));
                block(Corner {
                    dst: start.wrapping_add(row.wrapping_mul(dst_size)).wrapping_offset(along),
                    starts,
                    rows: (height > GROUP).then_some(offsets),
                    byte: column.wrapping_mul(src_size),
                    columns: columns.wrapping_add(column),
                    pitch,
                    column,
                });
                if column == last_column {
                    break;
                }
                column = column.wrapping_add(width).min(last_column);
            }
            next_row = next_row.wrapping_add(height);
            if next_row >= rows.len() {
                (at, next_row, matrices) = (at.along(repeat, 1), 0, matrices - 1);
            }
        }
    }
}
