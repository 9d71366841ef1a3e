//! Converts one tile: gathers it if need be, converts its rows, and scatters it if need be.

use strided_core::Result;
use strided_core::host::Block;

use super::chain::Chain;
use super::conversion::Conversion;
use super::pass::Terms;
use super::scalar::Type;
use crate::cpu::Cpu;
use crate::execute::{Worker, buffer_size};
use crate::kernels::cursor::{Cursor, other_axes};
use crate::plan::{Axis, Plan};
use crate::strategy::Stores;
use crate::tiling::{Tile, source_order};

/// Rows of this many values are worth converting where they lie.
pub const LONG_ROW: usize = 64;

/// Says which terms a row needs: `extent` of them from index `first`, each for `inner` values, and
/// over again until there are `length`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Period {
    first: usize,
    extent: usize,
    inner: usize,
    length: usize,
}

/// One thread's means of converting tiles.
pub struct Converter<'a> {
    worker: Worker<'a>,
    stores: Stores,
    converts_first: bool,
    /// Two parts of `room` bytes: the gathered source, and the results.
    scratch: Block,
    room: usize,
    rows: Rows<'a>,
}

/// Converts the dense rows of a tile, with the right terms for each value.
struct Rows<'a> {
    conversion: &'a Conversion<'a>,
    /// Room for a scale and a bias for each value of a tile, if the terms vary.
    tables: Option<Block>,
    /// What the tables hold.
    period: Option<Period>,
}

/// How many leading axes of a tile are dense on one side, and the values that they hold.
fn dense_run(tile: &Plan, size: usize, stride: impl Fn(&Axis) -> isize) -> (usize, usize) {
    let mut length = 1;
    for (index, axis) in tile.axes.iter().enumerate() {
        if axis.extent > 1 && stride(axis) != (length * size) as isize {
            return (index, length);
        }
        length *= axis.extent;
    }
    (tile.axes.len(), length)
}

impl<'a> Converter<'a> {
    /// Prepares for tiles of up to `items`.
    pub fn new(
        conversion: &'a Conversion,
        items: usize,
        (stores, converts_first): (Stores, bool),
        cpu: &'a Cpu,
    ) -> Result<Self> {
        let bytes = items * conversion.chain.arithmetic.size();
        let tables = conversion.varying.map(|_| Block::new(2 * bytes, false)).transpose()?;
        let (room, rows) = (buffer_size(bytes), Rows { conversion, tables, period: None });
        Ok(Self {
            worker: Worker::new(cpu),
            stores,
            converts_first,
            scratch: Block::new(2 * room, false)?,
            room,
            rows,
        })
    }

    /// # Safety
    /// The tile's memory is valid, its sides share no byte, and it has no more items than expected.
    pub unsafe fn convert(&mut self, tile: &Tile, next: Option<&Plan>) {
        let Chain { dst_size, src_size, .. } = self.rows.conversion.chain;
        if self.converts_first {
            // SAFETY: the caller's duties are the same.
            return unsafe { self.convert_first(tile, next) };
        }
        let varying = self.rows.conversion.varying.map(|(axis, _)| (axis, tile.origin[axis]));
        let mut rest = tile.plan.clone();
        let enough = LONG_ROW.min(rest.bytes() / dst_size);
        let (gathered, results) =
            (self.scratch.as_ptr(), self.scratch.as_ptr().wrapping_add(self.room));
        // SAFETY: each step stays within the tile and its own part of the scratch.
        unsafe {
            if dense_run(&rest, src_size, |axis| axis.src).1 < enough {
                self.worker.copy(&rest.split_source(
                    gathered as usize,
                    src_size,
                    0..tile.origin.len(),
                ));
            }
            if self.stores == Stores::Streamed
                || dense_run(&rest, dst_size, |axis| axis.dst).1 < enough
            {
                self.worker.buffered(&mut rest, results, self.stores, next, |_, rest| {
                    self.rows.convert(rest, varying)
                });
            } else {
                self.rows.convert(&rest, varying);
            }
        }
    }

    /// Converts a tile in the source's order, and then moves the results, which are smaller.
    unsafe fn convert_first(&mut self, tile: &Tile, next: Option<&Plan>) {
        let (mut rest, order) = (tile.plan.clone(), source_order(&tile.plan));
        let rows = rest.split_keeping_axes(
            self.scratch.as_ptr() as usize,
            rest.itemsize,
            order.iter().copied(),
        );
        let varying = self.rows.conversion.varying.and_then(|(axis, _)| {
            Some((order.iter().position(|&index| index == axis)?, tile.origin[axis]))
        });
        // SAFETY: the scratch holds the tile's results.
        unsafe {
            self.rows.convert(&rows, varying);
            self.worker.store(rest.simplify(), self.stores, next);
        }
    }
}

impl Rows<'_> {
    /// `varying` is the axis of `rows` along which the terms vary, and their first index there.
    unsafe fn convert(&mut self, rows: &Plan, varying: Option<(usize, usize)>) {
        let (conversion, chain) = (self.conversion, &self.conversion.chain);
        let dst_run = dense_run(rows, chain.dst_size, |axis| axis.dst);
        let (depth, length) = dst_run.min(dense_run(rows, chain.src_size, |axis| axis.src));
        let convert = |start: Cursor, outer: &[Axis], length, terms| {
            // SAFETY: the axes left out of `outer` make dense rows of `length` values.
            start.each(outer, &mut |at| unsafe { chain.run(at, length, terms) });
        };
        let start = Cursor::start(rows);
        let Some((axis, first)) = varying else {
            return convert(start, &rows.axes[depth..], length, conversion.uniform(0));
        };
        let varying = rows.axes[axis];
        let inner = rows.axes[..axis].iter().map(|axis| axis.extent).product();
        if axis < depth
            && inner < LONG_ROW
            && let Some(tables) = &self.tables
        {
            let terms = self
                .tabulate(tables.as_ptr(), Period { first, extent: varying.extent, inner, length });
            return convert(start, &rows.axes[depth..], length, terms);
        }
        let outer = other_axes(rows, |index| index < depth.min(axis) || index == axis);
        for index in 0..varying.extent {
            convert(
                start.along(varying, index),
                &outer,
                length.min(inner),
                conversion.uniform(first + index),
            );
        }
    }

    /// Lists the terms of every value of a row, for when they change too often to loop over.
    fn tabulate(&mut self, scales: *mut u8, period: Period) -> Terms {
        let (Period { first, extent, inner, length }, float) =
            (period, self.conversion.chain.arithmetic);
        let (mut done, total) = (0, length * float.size());
        let biases = scales.wrapping_add(total);
        if self.period.replace(period) != Some(period) {
            // SAFETY: the tables are aligned, and have room for a whole tile of this type.
            unsafe {
                for (scale, bias) in
                    (first..first + extent).map(|index| self.conversion.terms_at(index))
                {
                    for _ in 0..inner {
                        for (table, term) in [(scales.add(done), scale), (biases.add(done), bias)] {
                            if float == Type::F32 {
                                *table.cast() = term as f32
                            } else {
                                *table.cast() = term
                            }
                        }
                        done += float.size();
                    }
                }
                while done < total {
                    let count = done.min(total - done);
                    for table in [scales, biases] {
                        table.add(done).copy_from_nonoverlapping(table, count);
                    }
                    done += count;
                }
            }
        }
        Terms::Each { scales, biases }
    }
}
