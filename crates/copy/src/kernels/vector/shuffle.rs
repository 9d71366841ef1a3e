//! Rearranges bytes within short, repeating groups: channels to planes and back, reversals, small
//! steps, swapped or dropped channels.
//!
//! A group is a few pixels. Its source is covered by up to four 16-byte windows, and so is its
//! destination. Masks worked out from the strides say which byte goes where.

use std::array::from_fn;

use super::lanes::{self, prefetch_near};
use crate::kernels::cursor::{Cursor, ONCE, other_axes, peel};
use crate::kernels::lines::STREAMED_RUN;
use crate::plan::{Axis, Kind, Plan};

const WINDOW: usize = 16;
const MAX_WINDOWS: usize = 4;

/// How far ahead of the loop the source is fetched, in bytes.
const PREFETCH_DISTANCE: usize = 2048;

/// Makes a shuffle write zero.
const NOTHING: u8 = 0x80;

/// All that the masks depend on.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pattern {
    size: usize,
    channel: Axis,
    /// Its extent is the pixels in a group.
    pixel: Axis,
}

struct Masks {
    /// The windows' offsets from the group's first item.
    reads: [isize; MAX_WINDOWS],
    writes: [isize; MAX_WINDOWS],
    /// For each window written, what it takes from each window read.
    picks: [[[u8; WINDOW]; MAX_WINDOWS]; MAX_WINDOWS],
    /// With ordinary stores, and with streaming ones.
    run: [Loop; 2],
}

/// Copies rows of pixels, given the pixels in a group.
type Loop = unsafe fn(&Masks, Cursor, Axis, Axis, usize);

/// The last pattern, and its masks if it has any. The tiles of a copy nearly all share one.
#[derive(Default)]
pub struct Cache(Option<(Pattern, Option<Masks>)>);

/// Runs a plan with dense destination rows and items under 16 bytes, if it forms such groups.
/// With `stream` it must also suit streaming stores, and the caller must fence afterwards.
pub unsafe fn copy(plan: &Plan, kind: Kind, cache: &mut Cache, stream: bool) -> bool {
    let (size, axes) = (plan.itemsize, plan.axes());
    let row = size * axes[0].extent;
    let packed = axes.get(1).is_some_and(|next| next.dst as usize == row);
    let (pixel_axis, channel_axis) = match kind {
        Kind::Interleave => (1, Some(0)),
        _ if packed && row <= WINDOW => (1, Some(0)),
        Kind::Deinterleave { axis } => (0, Some(axis)),
        _ => (0, None),
    };
    let (pixel, channel) = (axes[pixel_axis], channel_axis.map_or(ONCE, |axis| axes[axis]));
    let group = group_size(size, channel, pixel);
    // Streaming to several planes at once flushes their lines half filled.
    let streams =
        || channel_axis.is_none_or(|axis| axis == 0) && can_stream(plan, pixel_axis, group);
    if pixel.src == 0 || pixel.extent < group || stream && !streams() {
        return false;
    }
    let pattern = Pattern { size, channel, pixel: Axis { extent: group, ..pixel } };
    cache.0.take_if(|(known, _)| *known != pattern);
    let (_, Some(masks)) = cache.0.get_or_insert_with(|| (pattern, Masks::new(pattern))) else {
        return false;
    };
    let others = other_axes(plan, |axis| axis == pixel_axis || Some(axis) == channel_axis);
    let (outer, rest) = peel(&others);
    // SAFETY: a row holds a group, whose windows lie within its own items and span.
    Cursor::start(plan).each(rest, &mut |at| unsafe {
        masks.run[usize::from(stream)](masks, at, pixel, outer, group)
    });
    true
}

/// Whether every window written is aligned, in runs that fill most of their lines.
fn can_stream(plan: &Plan, pixel_axis: usize, group: usize) -> bool {
    let (pixel, outer) = (plan.axes[pixel_axis], &plan.axes[pixel_axis + 1..]);
    let (step, row) = (pixel.dst as usize * group, pixel.dst as usize * pixel.extent);
    let offsets = outer.iter().fold(plan.dst | step, |bits, axis| bits | axis.dst as usize);
    offsets.is_multiple_of(WINDOW) && pixel.extent.is_multiple_of(group) && row >= STREAMED_RUN
}

/// Enough pixels to fill a window on each side, and whole windows where that is possible.
fn group_size(size: usize, channel: Axis, pixel: Axis) -> usize {
    let unit = (pixel.dst as usize).min(pixel.src.unsigned_abs()).max(size);
    let whole = WINDOW >> unit.trailing_zeros().min(WINDOW.ilog2());
    let fits =
        whole * size * channel.extent <= (MAX_WINDOWS - 1) * WINDOW || unit * whole == WINDOW;
    if fits { whole } else { (2 * WINDOW / unit).max(1) }
}

impl Masks {
    fn new(Pattern { size, channel, pixel }: Pattern) -> Option<Self> {
        // The destination is one run for each plane, or a single run of packed pixels.
        let planar = pixel.dst as usize == size;
        let (runs, inner) = if planar { (channel, ONCE) } else { (ONCE, channel) };
        let length = pixel.extent * pixel.dst as usize;
        let per_run = length.div_ceil(WINDOW);
        let written = per_run * runs.extent;
        if length < WINDOW || written > MAX_WINDOWS {
            return None;
        }
        let mut offsets = [0; MAX_WINDOWS * WINDOW];
        let mut next = offsets.iter_mut();
        for at in 0..pixel.extent as isize {
            for item in (0..inner.extent as isize).map(|within| at * pixel.src + within * inner.src)
            {
                (item..item + size as isize).zip(&mut next).for_each(|(byte, slot)| *slot = byte);
            }
        }
        let mut writes = [0; MAX_WINDOWS];
        let mut sources = [[0; WINDOW]; MAX_WINDOWS];
        for window in 0..written {
            let run = (window / per_run) as isize;
            let start = (window % per_run * WINDOW).min(length - WINDOW);
            writes[window] = run * runs.dst + start as isize;
            sources[window] = from_fn(|byte| run * runs.src + offsets[start + byte]);
        }
        let sources = sources[..written].as_flattened();
        let (reads, read) = cover(sources)?;
        // With a load for each item, a plain gather is as fast.
        if read >= pixel.extent * channel.extent {
            return None;
        }
        let mut picks = [[[NOTHING; WINDOW]; MAX_WINDOWS]; MAX_WINDOWS];
        for (index, &source) in sources.iter().enumerate() {
            let from = reads[..read].iter().rposition(|&start| start <= source)?;
            picks[index / WINDOW][from][index % WINDOW] = (source - reads[from]) as u8;
        }
        Some(Self { reads, writes, picks, run: LOOPS[read - 1][written - 1] })
    }
}

/// The ascending starts of windows that cover `bytes` without leaving their span, and how many.
fn cover(bytes: &[isize]) -> Option<([isize; MAX_WINDOWS], usize)> {
    let (lowest, last_start) = (*bytes.iter().min()?, bytes.iter().max()? + 1 - WINDOW as isize);
    if last_start < lowest {
        return None;
    }
    let (mut starts, mut count, mut next) = ([0; MAX_WINDOWS], 0, Some(lowest));
    while let Some(byte) = next {
        *starts.get_mut(count)? = byte.min(last_start);
        count += 1;
        next = bytes.iter().copied().filter(|&other| other >= byte + WINDOW as isize).min();
    }
    Some((starts, count))
}

const fn both<const READ: usize, const WRITTEN: usize>() -> [Loop; 2] {
    [rows::<READ, WRITTEN, false>, rows::<READ, WRITTEN, true>]
}

const fn loops<const READ: usize>() -> [[Loop; 2]; MAX_WINDOWS] {
    [both::<READ, 1>(), both::<READ, 2>(), both::<READ, 3>(), both::<READ, 4>()]
}

static LOOPS: [[[Loop; 2]; MAX_WINDOWS]; MAX_WINDOWS] =
    [loops::<1>(), loops::<2>(), loops::<3>(), loops::<4>()];

/// The offset of what the loop will read soon: further along a long row, or in a later short one.
fn lead(pixel: Axis, outer: Axis) -> isize {
    let row = pixel.extent * pixel.src.unsigned_abs();
    if row < PREFETCH_DISTANCE && outer.extent > 1 {
        outer.src.wrapping_mul(PREFETCH_DISTANCE.div_ceil(row) as isize)
    } else {
        PREFETCH_DISTANCE as isize * pixel.src.signum()
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
unsafe fn rows<const READ: usize, const WRITTEN: usize, const STREAM: bool>(
    masks: &Masks,
    start: Cursor,
    pixel: Axis,
    outer: Axis,
    group: usize,
) {
    let lead = lead(pixel, outer);
    let (reads, writes) = (masks.reads, masks.writes);
    // SAFETY: the caller has the instructions.
    let picks: [[_; READ]; WRITTEN] =
        from_fn(|to| from_fn(|from| unsafe { lanes::both_lanes(&masks.picks[to][from]) }));
    // Each lane works on its own group.
    // SAFETY: both groups lie within a row, and `can_stream` has checked the alignment.
    let pair = |low: Cursor, high: Cursor| unsafe {
        let mut results = [lanes::zero(); WRITTEN];
        for (from, &offset) in reads[..READ].iter().enumerate() {
            let bytes = lanes::load_lanes(low.src.offset(offset), high.src.offset(offset));
            for (result, picks) in results.iter_mut().zip(&picks) {
                *result = lanes::or(*result, lanes::shuffle(bytes, picks[from]));
            }
        }
        for (&result, &offset) in results.iter().zip(&writes) {
            let (low, high) = (low.dst.offset(offset), high.dst.offset(offset));
            if STREAM {
                lanes::stream_lanes(low, high, result);
            } else {
                lanes::store_lanes(low, high, result);
            }
        }
    };
    let (pairs, left, last) =
        (pixel.extent / (2 * group), pixel.extent % (2 * group), pixel.extent - group);
    for index in 0..outer.extent {
        let row = start.along(outer, index);
        let mut at = row;
        for _ in 0..pairs {
            let high = at.along(pixel, group);
            for offset in &reads[..READ] {
                prefetch_near(at.src.wrapping_offset(offset.wrapping_add(lead)).cast());
            }
            pair(at, high);
            at = high.along(pixel, group);
        }
        // The last group steps back to end with the row, and so writes some pixels again.
        if left != 0 {
            let last = row.along(pixel, last);
            pair(if left > group { at } else { last }, last);
        }
    }
}
