//! Chooses the block and the panels of a transpose.

use super::stores::Stores;
use crate::cpu::Cpu;
use crate::isa::Isa;
use crate::kernels::transpose::{
    Block, Cast, LONGEST_ITEM, MOST_HEIGHT, MOST_LISTED, Panels, Sides,
};
use crate::lanes::{CACHE_LINE, LANE};
use crate::plan::{Axis, Plan};

/// Addresses this far apart fall in the same set of the first-level cache, which has this many ways.
const SET_PERIOD: usize = 4096;
const WAYS: usize = 8;

/// The bytes that a panel gives each column, at least. Memory is slow to take shorter runs.
const RUN: usize = 512;

/// The rows of a panel that streams, unless they make less than a [`RUN`].
const STREAMED_ROWS: usize = 256;

/// The bytes that a panel takes of each source row.
const ROW_BYTES: usize = 4096;

/// The cache lines of each source row in a wide step.
const WIDE_STEP: usize = 8;

/// The most lines of the destination that a step may leave half written.
const OPEN_LINES: usize = 128;

/// The source of a transpose: the axis along which it is dense, its items' size, and their cast.
#[derive(Clone, Copy)]
pub struct Source {
    pub across: usize,
    pub size: usize,
    pub cast: Option<Cast>,
}

/// The panels that `with` gives for these stores, unless the CPU does better to stream them although
/// they fit its caches. The copy reads and writes `bytes` in all.
#[inline]
pub fn fastest(
    stores: Stores,
    bytes: usize,
    threads: usize,
    cpu: &Cpu,
    with: impl Fn(Stores) -> Option<Panels>,
) -> Option<Panels> {
    let is_early = stores == Stores::Cached && cpu.streams_early(bytes, threads);
    let streamed = is_early.then(|| with(Stores::Streamed)).flatten();
    streamed.filter(|panels| panels.streams).or_else(|| with(stores))
}

/// `None` if no block fits the plan's matrix, or tiles would be faster.
#[inline]
pub fn choose(
    plan: &Plan,
    source: Source,
    stores: Stores,
    threads: usize,
    cpu: &Cpu,
) -> Option<Panels> {
    let (dst_size, src_size, is_cached) = (plan.itemsize, source.size, stores == Stores::Cached);
    // Long items gain from panels only in the cache.
    if cpu.isa == Isa::Portable || dst_size > if is_cached { LONGEST_ITEM } else { 8 } {
        return None;
    }
    // In the cache, short sides let one table of offsets serve many matrices.
    let enough = if is_cached { [4 * RUN, RUN] } else { [ROW_BYTES; 2] };
    let sides = Sides::of(plan, source.across, src_size, enough)?;
    let (size, lanes) = (dst_size.min(src_size), cpu.isa.lanes());
    let block = choose_block(sides, size, source.cast, lanes)?;
    let (block_rows, block_columns) = block.shape(size, lanes);

    // The hardware follows a few columns that are written in order.
    let scatters = stores == Stores::Streamed && sides.width > WAYS;
    let length = sides.height * dst_size;
    let streams = scatters && dst_run(length, plan.axes[source.across]) >= RUN;

    let is_small = sides.height * sides.width * src_size <= cpu.caches.first / 4;
    let rows_in_a_set = |rows| in_a_set(plan, sides.rows, |axis| axis.src, rows);
    let stages = !is_small
        && src_size.is_power_of_two()
        && (block_columns * src_size + 1..=sides.width * src_size).contains(&CACHE_LINE)
        && match (streams, src_size) {
            // The smallest items are streamed by parts of a line, each of which reads every row.
            (true, 1 | 2) => rows_in_a_set(STREAMED_ROWS / 2) > WAYS,
            _ => rows_in_a_set(block_rows) > 2 * WAYS,
        };
    if source.cast.is_none() && scatters && (!streams || stages && sides.rows.count_ones() > 1) {
        return None;
    }

    let line = match block {
        Block::Items => CACHE_LINE.div_ceil(src_size),
        _ => ((CACHE_LINE / src_size) & block_columns.wrapping_neg()).max(block_columns),
    };
    // A wide step reads longer runs, but leaves more lines half written until the next row of blocks.
    let columns_compete =
        || in_a_set(plan, sides.columns, |axis| axis.dst, WIDE_STEP * line) > WAYS;
    let lines = match streams {
        _ if stages => 1,
        true => (cpu.caches.first / 4 / (line * length)).clamp(1, WIDE_STEP),
        false if !is_small && sides.height > block_rows && columns_compete() => 1,
        false if !is_small && sides.height > block_rows => WIDE_STEP.min(OPEN_LINES / line),
        false => WIDE_STEP,
    };
    let rows = (RUN >> dst_size.ilog2()).max(if streams { STREAMED_ROWS } else { 16 });
    Some(Panels {
        sides,
        block,
        src_size,
        height: rows.max(2 * block_rows).min(MOST_HEIGHT),
        width: panel_width(plan, sides, src_size, threads),
        step: lines * line,
        // The last cache is shared, so it may not hold as much as it says. A tiny matrix is over
        // too soon to fetch the next.
        fetches: (streams || sides.height * sides.width * src_size > RUN)
            && (!is_cached || plan.bytes() > 8 * cpu.caches.second),
        stages,
        streams,
    })
}

/// The largest that fits, of those that fill whole vectors if any does.
#[inline]
fn choose_block(sides: Sides, size: usize, cast: Option<Cast>, lanes: usize) -> Option<Block> {
    let fitting = |block: Block, spare: usize| {
        let (rows, columns) = block.shape(size, lanes);
        (rows <= sides.height && columns + spare <= sides.width).then_some(block)
    };
    let lane = match (cast, size) {
        (Some(cast), _) => return fitting(Block::Cast(cast), 0),
        (_, 3 | 5 | 6 | 7) => return fitting(Block::Padded, 4),
        (_, 9..) => return fitting(Block::Items, 0),
        _ => LANE >> size.ilog2(),
    };
    // Two lanes of columns would waste too much on a narrow matrix's last block.
    let double =
        (size >= 4).then(|| fitting(Block::Tall { columns: 2 * lane }, 6 * lane)).flatten();
    let lengths = || [lane, lane / 2, lane / 4].into_iter().filter(|&side| side >= lane.min(4));
    let whole = |side| {
        fitting(Block::Tall { columns: side }, 0).or_else(|| fitting(Block::Flat { rows: side }, 0))
    };
    double
        .or_else(|| lengths().find_map(whole))
        .or_else(|| lengths().find_map(|side| fitting(Block::Square { side }, 0)))
}

/// The bytes in each dense run of the destination, where columns of `length` lie along `across`.
fn dst_run(length: usize, across: Axis) -> usize {
    if across.dst as usize == length && across.src > 0 { length * across.extent } else { length }
}

#[inline]
fn panel_width(plan: &Plan, sides: Sides, src_size: usize, threads: usize) -> usize {
    let mut width = ROW_BYTES >> src_size.ilog2();
    if sides.columns.count_ones() > 1 {
        width = width.min(MOST_LISTED);
    }
    if threads > 1 {
        // Threads that crossed the same columns would each clear the same fresh pages.
        let matrices = plan.bytes() / (sides.height * sides.width * plan.itemsize);
        width = width
            .min(sides.width.div_ceil(threads.div_ceil(matrices)).next_multiple_of(CACHE_LINE));
    }
    width.max(2 * CACHE_LINE)
}

/// About how many of the first `count` positions along a side fall in one cache set.
#[inline]
fn in_a_set(plan: &Plan, side: u64, stride: impl Fn(&Axis) -> isize, mut count: usize) -> usize {
    let mut sharing = 1;
    for (_, axis) in plan.axes.iter().enumerate().filter(|(index, _)| side >> index & 1 == 1) {
        let (stride, extent) = (stride(axis).unsigned_abs(), axis.extent.min(count));
        // A stride that is nearly a multiple of the period creeps through a line.
        let creep = (stride % SET_PERIOD).min(stride.wrapping_neg() % SET_PERIOD);
        if stride >= CACHE_LINE {
            sharing *= match creep {
                0 => extent,
                1..CACHE_LINE => extent.min(CACHE_LINE / creep),
                _ => (extent >> (SET_PERIOD.ilog2() - creep.trailing_zeros())).max(1),
            };
        }
        if axis.extent >= count {
            break;
        }
        count /= extent;
    }
    sharing
}
