//! Cuts each matrix of a copy into panels, which write no byte in common, and shares them out.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::blocks::Block;
use super::buffered;
use super::matrix::{Matrix, Sides};
use super::offsets::TABLE;
use super::panel::{Crossing, Panel};
use crate::kernels::cursor::{Cursor, peel};
use crate::kernels::walk::{Walk, divide};
use crate::lanes::{CACHE_LINE, Lanes, fence};
use crate::plan::{Axis, Plan};
use crate::pool;

/// How a transpose runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Panels {
    pub sides: Sides,
    pub block: Block,
    /// The plan's own items are the destination's.
    pub src_size: usize,
    /// The rows and the columns of a panel, each at least two blocks.
    pub height: usize,
    pub width: usize,
    /// The columns that are copied from the top of a panel to its bottom, before the next ones.
    pub step: usize,
    /// Whether the source is fetched a step ahead.
    pub fetches: bool,
    /// Whether each line of the source is first copied aside.
    pub stages: bool,
    /// Whether the destination is written around the caches.
    pub streams: bool,
}

/// A side in parts of about `size`, which end `skew` past its multiples.
struct Cuts {
    length: usize,
    size: usize,
    skew: usize,
    count: usize,
}

impl Cuts {
    #[inline]
    fn new(length: usize, size: usize, skew: usize) -> Self {
        let count = if length <= size { 1 } else { ((length - skew + size / 2) / size).max(1) };
        Self { length, size, skew, count }
    }

    #[inline]
    fn part(&self, index: usize) -> Range<usize> {
        let end = |index: usize| self.skew + index * self.size;
        let first = if index == 0 { 0 } else { end(index) };
        first..if index + 1 == self.count { self.length } else { end(index + 1) }
    }
}

/// The panels, numbered down a matrix, then across it, and then from one matrix to the next.
struct Grid {
    matrix: Matrix,
    down: Cuts,
    across: Cuts,
    /// The rows that a panel reads beyond its own.
    excess: usize,
    crossing: Crossing,
}

// SAFETY: its pointers are only addresses, and each panel is given to one thread.
unsafe impl Sync for Grid {}

impl Panels {
    /// Copies the plan that this was chosen for, on up to `threads` threads.
    pub unsafe fn copy<V: Lanes>(&self, plan: &Plan, threads: usize) {
        let grid = self.grid::<V>(plan);
        let matrices: usize = grid.matrix.rest.iter().map(|axis| axis.extent).product();
        let bytes =
            matrices * self.sides.height * self.sides.width * (plan.itemsize + self.src_size) / 2;
        // SAFETY: the caller's duties are the same, and each number is given out once.
        pool::deal(
            grid.down.count * grid.across.count * matrices,
            threads,
            bytes,
            &|numbers| unsafe { self.copy_some::<V>(&grid, numbers) },
        );
    }

    #[inline]
    fn grid<V: Lanes>(&self, plan: &Plan) -> Grid {
        let (matrix, dst_size, src_size) =
            (Matrix::new(plan, self.sides), plan.itemsize, self.src_size);
        let size = dst_size.min(src_size);
        let block = self.block.shape(size, V::LANES);
        let is_level = |bits: usize| bits.is_multiple_of(CACHE_LINE);
        // Panels meet where the destination's lines do, if that is the same row in every column.
        let lead = (matrix.start.dst as usize).wrapping_neg() % CACHE_LINE;
        let meets = self.sides.height > self.height
            && is_level(
                matrix.stride_bits(&matrix.columns, |axis| axis.dst) | (self.height * dst_size),
            )
            && lead.is_multiple_of(dst_size);
        Grid {
            down: Cuts::new(
                self.sides.height,
                self.height,
                if meets { lead / dst_size } else { 0 },
            ),
            across: Cuts::new(self.sides.width, self.width, 0),
            excess: if self.streams && !meets { CACHE_LINE.div_ceil(dst_size) } else { 0 },
            crossing: Crossing {
                sweep: self.block.sweep::<V>(size),
                block,
                dst_size,
                src_size,
                pitch: (matrix.columns.len() == 1).then(|| matrix.columns[0].dst),
                step: self.step,
                is_narrow: self.sides.width * src_size < 4 * CACHE_LINE,
                rows_touch: matrix.rows[0].src == (self.sides.width * src_size) as isize,
                is_level: is_level(matrix.stride_bits(&matrix.rows, |axis| axis.src)),
            },
            matrix,
        }
    }

    /// Copies the panels with these numbers, and makes their stores visible.
    unsafe fn copy_some<V: Lanes>(&self, grid: &Grid, numbers: Range<usize>) {
        let mut places = Places::new(grid, numbers.start);
        let rooms = &mut [[[MaybeUninit::uninit(); TABLE]; 2]; 2];
        let panels = &mut rooms.each_mut().map(|room| Panel::empty(&grid.crossing, room));
        let [mut panel, mut next] = panels.each_mut();
        let is_whole = grid.down.count * grid.across.count == 1 && self.sides.width <= self.step;
        if is_whole && !(self.fetches || self.stages || self.streams) {
            places.locate(panel);
            // SAFETY: the panel is a whole matrix of the plan.
            return unsafe { copy_matrices(&grid.matrix, panel, numbers) };
        }
        if self.fetches {
            places.locate(next);
        }
        for _ in numbers {
            if self.fetches {
                std::mem::swap(&mut panel, &mut next);
                places.locate(next);
            } else {
                places.locate(panel);
            }
            let next = self.fetches.then_some(&*next);
            // SAFETY: the panel is part of the plan.
            unsafe {
                if self.stages || self.streams {
                    buffered::cross::<V>(panel, next, self.stages, self.streams);
                } else {
                    panel.cross(next);
                }
            }
        }
        if self.streams {
            fence();
        }
    }
}

/// Copies matrices that each take one sweep. Small ones would notice a call for each.
#[inline(always)]
unsafe fn copy_matrices(matrix: &Matrix, panel: &Panel, numbers: Range<usize>) {
    let (inner, outer) = peel(&matrix.rest);
    let (number, mut first) = divide(numbers.start, inner.extent);
    let (mut walk, mut left) = (Walk::new(matrix.start, outer, number), numbers.len());
    let mut sweep = panel.sweep(panel.columns.clone(), None);
    while left > 0 {
        sweep.repeat = Axis { extent: left.min(inner.extent - first), ..inner };
        sweep.at = walk.step().along(inner, std::mem::take(&mut first));
        left -= sweep.repeat.extent;
        // SAFETY: the caller gives the matrices.
        unsafe { panel.run(&mut sweep) };
    }
}

/// Visits the panels in order. After the last comes the first.
struct Places<'a> {
    grid: &'a Grid,
    matrices: Walk<'a>,
    corner: Cursor,
    down: usize,
    across: usize,
}

impl<'a> Places<'a> {
    #[inline]
    fn new(grid: &'a Grid, number: usize) -> Self {
        let (number, down) = divide(number, grid.down.count);
        let (number, across) = divide(number, grid.across.count);
        let mut matrices = Walk::new(grid.matrix.start, &grid.matrix.rest, number);
        Self { grid, corner: matrices.step(), matrices, down, across }
    }

    /// Makes `panel` this one, and moves to the next.
    #[inline(always)]
    fn locate(&mut self, panel: &mut Panel) {
        let Grid { matrix, down, across, excess, crossing } = self.grid;
        let (rows, columns) = (down.part(self.down), across.part(self.across));
        panel.at = Cursor {
            dst: self.corner.dst.wrapping_add(rows.start * crossing.dst_size),
            src: self.corner.src.wrapping_add(columns.start * crossing.src_size),
        };
        panel.is_last = rows.end == down.length;
        let read = rows.start..down.length.min(rows.end + excess);
        panel.sources.set(read, &matrix.rows, |at| at.src as isize);
        if crossing.pitch.is_none() {
            panel.targets.set(columns.clone(), &matrix.columns, |at| at.dst as isize);
        }
        (panel.rows, panel.columns) = (rows, columns);
        self.down += 1;
        if self.down == down.count {
            (self.down, self.across) = (0, self.across + 1);
            if self.across == across.count {
                (self.across, self.corner) = (0, self.matrices.step());
            }
        }
    }
}
