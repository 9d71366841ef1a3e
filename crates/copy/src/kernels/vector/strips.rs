//! Transposes a large matrix from memory to memory, with nothing but the first-level cache between.
//!
//! A strip is enough source rows to give a few lines of each destination row. It is crossed a cache
//! line at a time: transposed into a small buffer, and streamed out at once. Destination rows may
//! each start anywhere in a line, so a strip reads a line's worth of rows more than it has, and
//! writes each from one line boundary to another. Only the ends of a row need ordinary stores.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::lanes::{self, prefetch};
use super::matrix::Matrix;
use super::stream::write_lines;
use super::transpose::transpose_lanes;
use super::walk::Walk;
use crate::kernels::cursor::Cursor;
use crate::kernels::lines::CACHE_LINE;
use crate::plan::{Axes, Axis, Plan};
use crate::pool;
use crate::settings::Settings;
use crate::tiling::Claims;

/// A strip has this many rows, or more if they make less than [`LEAST_RUN`].
const LEAST_ROWS: usize = 64;

/// The bytes that a strip gives each destination row.
const LEAST_RUN: usize = 4 * CACHE_LINE;

/// The most rows that a strip reads, which a strip of bytes does.
const MOST_ROWS: usize = LEAST_RUN + CACHE_LINE;

/// How many lines ahead each source row is fetched.
const AHEAD: usize = 3;

/// Rows that are about a multiple of this apart compete for a few cache sets.
const CONFLICT: usize = 4096;

#[repr(align(64))]
struct Buffer([MaybeUninit<u8>; CACHE_LINE * MOST_ROWS]);

const fn strip_rows(size: usize) -> usize {
    if LEAST_ROWS * size < LEAST_RUN { LEAST_RUN / size } else { LEAST_ROWS }
}

/// Whether rows that are `stride` apart are within `slack` bytes of a multiple of [`CONFLICT`].
fn is_crowded(stride: isize, slack: usize) -> bool {
    (stride.unsigned_abs() + slack) % CONFLICT <= 2 * slack
}

/// A plan as numbered strips, which write no byte in common.
pub struct Strips {
    /// The first item of each matrix.
    corners: Plan,
    rows: Axis,
    columns: Axes,
    width: usize,
    /// The rows read beyond a strip's own: none if all the destination's rows start on a line.
    excess: usize,
    /// The strips down one panel of columns, and the panels across the matrix.
    down: usize,
    panels: usize,
}

/// Where one strip is.
struct Strip {
    /// The address of each row's first item in the strip.
    sources: [*const u8; MOST_ROWS],
    rows: Range<usize>,
    columns: Range<usize>,
    /// The matrix's first item in the destination.
    dst: *mut u8,
    is_last: bool,
}

impl Strips {
    /// Of a plan with dense destination rows, if its matrix is large enough on both sides. Tiles
    /// are faster where the rows are crowded, or span several axes.
    pub fn of(plan: &Plan, across: usize, threads: usize, settings: &Settings) -> Option<Self> {
        let size = plan.itemsize;
        let panel = (settings.tile_bytes / 32).max(2 * LEAST_RUN);
        let matrix = Matrix::of(plan, across, panel / size)?;
        let (height, width) = (matrix.rows.length, matrix.columns.length);
        let &[rows] = &matrix.rows.axes[..] else { return None };
        if size > 8
            || height * size < 2 * LEAST_RUN
            || width * size < LEAST_RUN
            || is_crowded(rows.src, 8) && strip_rows(size) > LEAST_ROWS
            || is_crowded(matrix.columns.axes[0].dst, CACHE_LINE / 2)
            || size == 1 && !lanes::HOLDS_SIXTEEN
        {
            return None;
        }
        let (dst, src) = (matrix.start.dst as usize, matrix.start.src as usize);
        let mut rest = Plan::single(dst, src, size);
        rest.axes = matrix.rest(plan);
        rest.axes.sort_unstable_by_key(|axis| axis.src.unsigned_abs());
        let outer = matrix.columns.axes.iter().chain(&rest.axes);
        let offsets = outer.fold(dst, |bits, axis| bits | axis.dst as usize);
        // Threads that crossed the same destination rows would each clear the same fresh pages.
        let for_threads = threads.div_ceil(rest.bytes() / size).min(width * size / LEAST_RUN);
        Some(Self {
            excess: if offsets.is_multiple_of(CACHE_LINE) { 0 } else { CACHE_LINE / size },
            down: (height - CACHE_LINE / size).div_ceil(strip_rows(size)),
            panels: (width * size).div_ceil(panel).max(for_threads),
            corners: rest,
            rows,
            columns: matrix.columns.axes,
            width,
        })
    }

    /// Copies them all, on up to `threads` threads.
    pub unsafe fn copy(&self, threads: usize) {
        let count = self.down * self.panels * (self.corners.bytes() / self.corners.itemsize);
        let claims = Claims::new(count, threads);
        let work = || {
            // SAFETY: the caller's duties are the same, and each strip is claimed once.
            std::iter::from_fn(|| claims.take())
                .for_each(|numbers| unsafe { self.copy_some(numbers) });
        };
        if threads == 1 { work() } else { pool::share(threads - 1, &work, work) }
    }

    /// Copies the strips with these numbers, and makes their stores visible.
    unsafe fn copy_some(&self, numbers: Range<usize>) {
        // SAFETY: the caller's duties are the same.
        unsafe {
            match self.corners.itemsize {
                1 => self.copy_sized::<1, 16>(numbers),
                2 => self.copy_sized::<2, 8>(numbers),
                4 => self.copy_sized::<4, 4>(numbers),
                _ => self.copy_sized::<8, 2>(numbers),
            }
            lanes::fence();
        }
    }

    /// `LANE` items of `SIZE` bytes make 16.
    #[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
    unsafe fn copy_sized<const SIZE: usize, const LANE: usize>(&self, numbers: Range<usize>) {
        let blank = || Strip {
            sources: [std::ptr::null(); MOST_ROWS],
            rows: 0..0,
            columns: 0..0,
            dst: std::ptr::null_mut(),
            is_last: false,
        };
        let (mut strip, mut next) = (&mut blank(), &mut blank());
        let buffer = &mut Buffer([const { MaybeUninit::uninit() }; CACHE_LINE * MOST_ROWS]);
        self.locate(numbers.start, next);
        for number in numbers.clone() {
            std::mem::swap(&mut strip, &mut next);
            self.locate((number + 1).min(numbers.end - 1), next);
            // SAFETY: the strip is part of the plan.
            unsafe { self.cross::<SIZE, LANE>(strip, next, buffer.0.as_mut_ptr().cast()) };
        }
    }

    fn locate(&self, number: usize, strip: &mut Strip) {
        let (size, own) = (self.corners.itemsize, strip_rows(self.corners.itemsize));
        let (step, panel) = (number % self.down, number / self.down % self.panels);
        let corner = Walk::new(
            Cursor::start(&self.corners),
            &self.corners.axes,
            number / self.down / self.panels,
        )
        .step();
        // Panels are whole lines wide, and the last takes what is left.
        let (line, lines) = (CACHE_LINE / size, self.width * size / CACHE_LINE);
        let edge =
            |panel: usize| (lines as u128 * panel as u128 / self.panels as u128) as usize * line;
        strip.columns =
            edge(panel)..if panel + 1 == self.panels { self.width } else { edge(panel + 1) };
        strip.is_last = step + 1 == self.down;
        strip.rows = step * own..if strip.is_last {
            self.rows.extent
        } else {
            (step + 1) * own + self.excess
        };
        strip.dst = corner.dst;
        for (source, row) in strip.sources.iter_mut().zip(strip.rows.clone()) {
            *source = corner.along(self.rows, row).src.wrapping_add(strip.columns.start * size);
        }
    }

    /// Copies one strip, and fetches the start of the next.
    #[inline(always)]
    unsafe fn cross<const SIZE: usize, const LANE: usize>(
        &self,
        strip: &Strip,
        next: &Strip,
        buffer: *mut u8,
    ) {
        let run = strip_rows(SIZE) * SIZE;
        let (pitch, line) = (run + CACHE_LINE, CACHE_LINE / SIZE);
        let (height, width) = (strip.rows.len(), strip.columns.len());
        let (steps, is_first) = (width.div_ceil(line), strip.rows.start == 0);
        let start =
            Cursor { dst: strip.dst.wrapping_add(strip.rows.start * SIZE), src: std::ptr::null() };
        let mut walk = Walk::new(start, &self.columns, strip.columns.start);
        let mut targets = [std::ptr::null_mut(); CACHE_LINE];
        for step in 0..steps {
            // The last step goes back to fit, and skips the columns that are done.
            let column = (step * line).min(width - line);
            let done = step * line - column;
            for target in &mut targets[done..line] {
                *target = walk.step().dst;
                if is_first && self.excess != 0 {
                    prefetch(*target as usize);
                }
                if strip.is_last && !(*target as usize + height * SIZE).is_multiple_of(CACHE_LINE) {
                    prefetch(*target as usize + height * SIZE);
                }
            }
            let later = step + AHEAD.min(steps);
            let (coming, later) =
                if later < steps { (strip, later) } else { (next, later - steps) };
            let mut fetches = coming.sources[..coming.rows.len()].chunks(2 * LANE);
            let fetch = |sources: &[*const u8]| {
                for &source in sources {
                    if later == 0 {
                        prefetch(source as usize);
                    }
                    prefetch((source as usize).wrapping_add((later + 1) * CACHE_LINE - 1));
                }
            };
            // SAFETY: each block is within the strip and the buffer, and each run within its row.
            unsafe {
                for row in (0..height).step_by(2 * LANE) {
                    fetches.next().map(fetch);
                    let row = row.min(height - 2 * LANE);
                    let sources = strip.sources.as_ptr().add(row);
                    for part in (done / LANE * LANE..line).step_by(LANE) {
                        let to = buffer.add(part * pitch + row * SIZE);
                        block::<SIZE, LANE>(sources, (column + part) * SIZE, to, pitch);
                    }
                }
                fetches.for_each(fetch);
                for (index, &target) in targets[..line].iter().enumerate().skip(done) {
                    let head = (target as usize).wrapping_neg() % CACHE_LINE;
                    let at = |byte| Cursor {
                        dst: target.add(byte),
                        src: buffer.add(index * pitch + byte),
                    };
                    if is_first || strip.is_last {
                        let from = if is_first { 0 } else { head };
                        let to = if strip.is_last { height * SIZE } else { head + run };
                        write_lines(at(from), to - from, || ());
                    } else {
                        let Cursor { dst, src } = at(head);
                        for byte in (0..run).step_by(32) {
                            lanes::stream(dst.add(byte), lanes::load(src.add(byte), 32));
                        }
                    }
                }
            }
        }
    }
}

/// Transposes 16 bytes of each of `2 * LANE` rows, from `byte` on, to `LANE` rows of 32 bytes.
#[inline(always)]
unsafe fn block<const SIZE: usize, const LANE: usize>(
    sources: *const *const u8,
    byte: usize,
    to: *mut u8,
    pitch: usize,
) {
    // SAFETY: the caller gives both sides.
    unsafe {
        let source = |row: usize| sources.add(row).read().add(byte);
        let mut vectors = [lanes::zero(); LANE];
        for (row, vector) in vectors.iter_mut().enumerate() {
            *vector = lanes::load_lanes(source(row), source(row + LANE));
        }
        vectors = transpose_lanes::<SIZE, LANE>(vectors, LANE);
        for (column, vector) in vectors.into_iter().enumerate() {
            lanes::store(to.add(column * pitch), vector);
        }
    }
}
