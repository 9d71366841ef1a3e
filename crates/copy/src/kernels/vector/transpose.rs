//! Transposes items of 1, 2, 4 or 8 bytes in registers.
//!
//! Either side of the matrix may span several short axes, so their offsets come from tables.

use std::mem::MaybeUninit;

use super::lanes::{self, Vector, prefetch_near};
use super::matrix::{Matrix, Side};
use crate::kernels::cursor::Cursor;
use crate::kernels::lines::CACHE_LINE;
use crate::plan::{Axis, Plan};

/// The most offsets in a table.
const TABLE: usize = 256;

/// A side this long wastes little on its last, overlapping block.
const LONG_ENOUGH: usize = 128;

/// How many rows ahead of a block the source is fetched.
const PREFETCH_ROWS: usize = 16;

/// Copies a matrix, given the source offset of each row and the destination offset of each column.
type Loop = unsafe fn(Cursor, &[isize], &[isize]);

/// Runs a plan with dense destination rows, if the source is dense along `across` and both sides
/// are long enough for a block.
pub unsafe fn copy(plan: &Plan, across: usize) -> bool {
    let Some(whole) = Matrix::of(plan, across, LONG_ENOUGH) else { return false };
    let (size, Matrix { start, rows, columns, .. }) = (plan.itemsize, &whole);
    let (run, least): (Loop, usize) = match (size, rows.length, columns.length) {
        (1, 16.., 32..) if lanes::HOLDS_SIXTEEN => (matrix::<1, 16, 32>, 32),
        (1, 16.., 16..) => (matrix::<1, 16, 16>, 16),
        (1, 16.., 8..) => (matrix::<1, 16, 8>, 16),
        (1, 8.., 16..) => (matrix::<1, 8, 16>, 16),
        (1, 16.., 4..) => (matrix::<1, 16, 4>, 16),
        (1, 4.., 16..) => (matrix::<1, 4, 16>, 16),
        (1, 8.., 8..) => (matrix::<1, 8, 8>, 8),
        (1, 4.., 4..) => (matrix::<1, 4, 4>, 4),
        (2, 8.., 16..) => (matrix::<2, 8, 16>, 16),
        (2, 8.., 8..) => (matrix::<2, 8, 8>, 8),
        (2, 8.., 4..) => (matrix::<2, 8, 4>, 8),
        (2, 4.., 8..) => (matrix::<2, 4, 8>, 8),
        (2, 4.., 4..) => (matrix::<2, 4, 4>, 4),
        (4, 8.., 8..) => (matrix::<4, 8, 8>, 8),
        (4, 4.., 8..) => (matrix::<4, 4, 8>, 8),
        (4, 4.., 4..) => (matrix::<4, 4, 4>, 4),
        (8, 4.., 4..) => (matrix::<8, 4, 4>, 4),
        _ => return false,
    };
    let rest = whole.rest(plan);
    let mut tables = [const { [const { MaybeUninit::uninit() }; TABLE + LONG_ENOUGH] }; 2];
    let [row_table, column_table] = &mut tables;
    for row in (0..rows.length).step_by(TABLE) {
        let row = row.min(rows.length.saturating_sub(least));
        let row_offsets = rows.tabulate(row, |axis| axis.src, row_table);
        for column in (0..columns.length).step_by(TABLE) {
            let column = column.min(columns.length.saturating_sub(least));
            let column_offsets = columns.tabulate(column, |axis| axis.dst, column_table);
            let corner = Cursor {
                dst: start.dst.wrapping_add(row * size),
                src: start.src.wrapping_add(column * size),
            };
            // SAFETY: the tables address the plan's items, and each is as long as a block.
            corner.each(&rest, &mut |at| unsafe { run(at, row_offsets, column_offsets) });
        }
    }
    true
}

impl Side {
    /// Lists the offsets of positions from `first` on, as many as fit. The period is under [`LONG_ENOUGH`].
    #[inline]
    fn tabulate<'a>(
        &self,
        first: usize,
        stride: impl Fn(&Axis) -> isize,
        table: &'a mut [MaybeUninit<isize>; TABLE + LONG_ENOUGH],
    ) -> &'a [isize] {
        let axes = self.axes.as_slice();
        let outermost = &axes[axes.len() - 1];
        // Start from a whole step of the outermost axis, so that each axis repeats the ones inside.
        let (steps, skipped) =
            if first == 0 { (0, 0) } else { (first / self.period, first % self.period) };
        let table = &mut table[..skipped + TABLE.min(self.length - first)];
        let (mut offset, mut done) =
            (steps as isize * stride(outermost), axes[0].extent.min(table.len()));
        for slot in &mut table[..done] {
            slot.write(offset);
            offset = offset.wrapping_add(stride(&axes[0]));
        }
        // SAFETY: slots are filled in order, each from an earlier one, until all are.
        unsafe {
            for axis in &axes[1..] {
                let end = table.len().min(done * axis.extent);
                for index in done..end {
                    let inner = table[index - done].assume_init();
                    table[index].write(inner.wrapping_add(stride(axis)));
                }
                done = end;
            }
            &*(std::ptr::from_ref(&table[skipped..]) as *const [isize])
        }
    }
}

/// Covers the matrix with blocks. The last of each row and column steps back to fit.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
unsafe fn matrix<const SIZE: usize, const ROWS: usize, const COLUMNS: usize>(
    at: Cursor,
    rows: &[isize],
    columns: &[isize],
) {
    let apart = rows[0].abs_diff(rows[1]) >= CACHE_LINE;
    let (last_row, last_column) = (rows.len() - ROWS, columns.len() - COLUMNS);
    for row in (0..rows.len()).step_by(ROWS) {
        let row = row.min(last_row);
        let ahead = rows
            .get(row + PREFETCH_ROWS..)
            .and_then(<[isize]>::first_chunk::<ROWS>)
            .filter(|_| apart);
        for column in (0..columns.len()).step_by(COLUMNS) {
            let byte =
                if column < last_column { column } else { columns.len() - 1 }.wrapping_mul(SIZE);
            if let Some(ahead) = ahead
                && (byte.is_multiple_of(CACHE_LINE) || column >= last_column)
            {
                for &offset in ahead {
                    prefetch_near(at.src.wrapping_add(byte).wrapping_offset(offset).cast());
                }
            }
            let column = column.min(last_column);
            // SAFETY: the block lies within the matrix.
            unsafe {
                let corner = Cursor {
                    dst: at.dst.wrapping_add(row.wrapping_mul(SIZE)),
                    src: at.src.wrapping_add(column.wrapping_mul(SIZE)),
                };
                block::<SIZE, ROWS, COLUMNS>(
                    corner,
                    &*rows.as_ptr().add(row).cast(),
                    &*columns.as_ptr().add(column).cast(),
                );
            }
        }
    }
}

/// Transposes one block. Its rows and its columns are each 4 to 32 bytes long.
#[inline(always)]
unsafe fn block<const SIZE: usize, const ROWS: usize, const COLUMNS: usize>(
    at: Cursor,
    rows: &[isize; ROWS],
    columns: &[isize; COLUMNS],
) {
    // The rows that one 16-byte lane can hold a column of.
    let depth = ROWS.min(16 / SIZE);
    // SAFETY: each load is one row of the block, and each store one column.
    unsafe {
        let mut vectors = [lanes::zero(); ROWS];
        for row in 0..ROWS {
            vectors[row] = lanes::load(at.src.offset(rows[row]), COLUMNS * SIZE);
        }
        vectors = transpose_lanes::<SIZE, ROWS>(vectors, depth);
        let store = |column: usize| at.dst.offset(columns[column]);
        if ROWS > depth {
            for column in 0..depth {
                let (low, high) = lanes::pair_lanes(vectors[column], vectors[column + depth]);
                lanes::store(store(column), low);
                lanes::store(store(column + depth), high);
            }
        } else if COLUMNS * SIZE == 32 {
            for (column, vector) in vectors.into_iter().enumerate() {
                lanes::store_lanes(store(column), store(column + ROWS), vector);
            }
        } else {
            let length = ROWS * SIZE;
            for column in 0..COLUMNS {
                let lane = lanes::low_lane(vectors[column * length / 16]);
                store(column)
                    .copy_from_nonoverlapping(lane.as_ptr().add(column * length % 16), length);
            }
        }
    }
}

/// Transposes each lane of each group of `depth` vectors, by zipping them log2(depth) times.
#[inline(always)]
pub unsafe fn transpose_lanes<const SIZE: usize, const ROWS: usize>(
    mut vectors: [Vector; ROWS],
    depth: usize,
) -> [Vector; ROWS] {
    // SAFETY: the caller has the instructions.
    unsafe {
        if depth > 1 {
            vectors = zip::<SIZE, ROWS>(vectors, depth);
        }
        if depth > 2 {
            vectors = zip::<SIZE, ROWS>(vectors, depth);
        }
        if depth > 4 {
            vectors = zip::<SIZE, ROWS>(vectors, depth);
        }
        if depth > 8 {
            vectors = zip::<SIZE, ROWS>(vectors, depth);
        }
    }
    vectors
}

/// Within each group of `depth` vectors, interleaves the items of the first half with the second's.
#[inline(always)]
pub unsafe fn zip<const SIZE: usize, const ROWS: usize>(
    vectors: [Vector; ROWS],
    depth: usize,
) -> [Vector; ROWS] {
    let mut zipped = vectors;
    for pair in 0..ROWS / 2 {
        let first = pair / (depth / 2) * depth + pair % (depth / 2);
        let (a, b) = (vectors[first], vectors[first + depth / 2]);
        // SAFETY: the caller has the instructions.
        (zipped[2 * pair], zipped[2 * pair + 1]) = unsafe { lanes::interleave::<SIZE>(a, b) };
    }
    zipped
}
