//! Rearranges bytes within short, repeating groups: channels to planes and back, reversals, small
//! steps, swapped or dropped channels.

mod pattern;

pub use pattern::Groups;
use pattern::{MAX_WINDOWS, Masks, Pattern};

use super::cursor::{Cursor, other_axes, peel};
use crate::lanes::{Lanes, prefetch_near, stream_lane};
use crate::plan::{Axis, Plan};

/// How far ahead of the loop the source is fetched, in bytes.
const PREFETCH_DISTANCE: usize = 2048;

/// Copies rows of pixels, given the pixels in a group.
type Loop = unsafe fn(&Masks, Cursor, Axis, Axis, usize);

/// The last pattern and its masks. The tiles of a copy nearly all share one.
#[derive(Default)]
pub struct Cache(Option<(Pattern, Masks)>);

/// With `streams` the groups must suit that, and the caller must fence afterwards.
pub unsafe fn copy<V: Lanes>(plan: &Plan, groups: Groups, cache: &mut Cache, streams: bool) {
    let pattern = groups.pattern(plan);
    cache.0.take_if(|(known, _)| *known != pattern);
    let (_, masks) = cache.0.get_or_insert_with(|| (pattern, pattern.masks()));
    let loops = &const { [loops::<V, 1>(), loops::<V, 2>(), loops::<V, 3>(), loops::<V, 4>()] };
    let run = loops[masks.counts.0 - 1][masks.counts.1 - 1][usize::from(streams)];
    let others =
        other_axes(plan, |axis| axis == groups.pixel_axis || Some(axis) == groups.channel_axis);
    let (pixel, (outer, rest)) = (plan.axes[groups.pixel_axis], peel(&others));
    // SAFETY: a row holds a group, whose windows lie within its own items and span.
    Cursor::start(plan)
        .each(rest, &mut |at| unsafe { run(masks, at, pixel, outer, groups.pixels) });
}

const fn both<V: Lanes, const READ: usize, const WRITTEN: usize>() -> [Loop; 2] {
    [rows::<V, READ, WRITTEN, false>, rows::<V, READ, WRITTEN, true>]
}

const fn loops<V: Lanes, const READ: usize>() -> [[Loop; 2]; MAX_WINDOWS] {
    [both::<V, READ, 1>(), both::<V, READ, 2>(), both::<V, READ, 3>(), both::<V, READ, 4>()]
}

/// The offset of what the loop will read soon: further along a long row, or in a later short one.
fn lead(pixel: Axis, outer: Axis) -> isize {
    let row = pixel.extent * pixel.src.unsigned_abs();
    if row < PREFETCH_DISTANCE && outer.extent > 1 {
        outer.src.wrapping_mul(PREFETCH_DISTANCE.div_ceil(row) as isize)
    } else {
        PREFETCH_DISTANCE as isize * pixel.src.signum()
    }
}

unsafe fn rows<V: Lanes, const READ: usize, const WRITTEN: usize, const STREAM: bool>(
    masks: &Masks,
    start: Cursor,
    pixel: Axis,
    outer: Axis,
    group: usize,
) {
    let (lead, step, last) = (lead(pixel, outer), V::LANES * group, pixel.extent - group);
    let (steps, offsets) = (pixel.extent / step, (masks.reads, masks.writes));
    // SAFETY: every group lies within a row, and the caller has checked the alignment for streaming.
    unsafe {
        V::enter(
            #[inline(always)]
            move || {
                let mut picks = [[V::zero(); READ]; WRITTEN];
                for (picks, bytes) in picks.iter_mut().zip(&masks.picks) {
                    for (pick, bytes) in picks.iter_mut().zip(bytes) {
                        *pick = V::load_lanes(|_| bytes.as_ptr());
                    }
                }
                for row in (0..outer.extent).map(|index| start.along(outer, index)) {
                    let mut at = row;
                    for _ in 0..steps {
                        for offset in &offsets.0[..READ] {
                            prefetch_near(
                                at.src.wrapping_offset(offset.wrapping_add(lead)) as usize
                            );
                        }
                        shuffle(&picks, &offsets, STREAM, |lane| {
                            at.along(pixel, group.wrapping_mul(lane))
                        });
                        at = at.along(pixel, step);
                    }
                    // The last group steps back to end with the row, and so writes some pixels again.
                    if steps * step != pixel.extent {
                        shuffle(&picks, &offsets, STREAM, |lane| {
                            row.along(pixel, last.min(steps * step + lane * group))
                        });
                    }
                }
            },
        )
    }
}

/// Each lane works on its own group.
#[inline(always)]
unsafe fn shuffle<V: Lanes, const READ: usize, const WRITTEN: usize>(
    picks: &[[V; READ]; WRITTEN],
    (reads, writes): &([isize; MAX_WINDOWS], [isize; MAX_WINDOWS]),
    streams: bool,
    group: impl Fn(usize) -> Cursor,
) {
    // SAFETY: the caller gives the groups.
    unsafe {
        let mut results = [V::zero(); WRITTEN];
        for (from, &offset) in reads[..READ].iter().enumerate() {
            let bytes = V::load_lanes(|lane| group(lane).src.offset(offset));
            for (result, picks) in results.iter_mut().zip(picks) {
                *result = result.or(bytes.shuffle(picks[from]));
            }
        }
        for (&result, &offset) in results.iter().zip(writes) {
            if streams {
                for lane in 0..V::LANES {
                    stream_lane(group(lane).dst.offset(offset), result.lane(lane));
                }
            } else {
                result.store_lanes(|lane| group(lane).dst.offset(offset));
            }
        }
    }
}
