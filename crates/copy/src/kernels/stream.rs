//! Streaming stores, which spare memory the read that an ordinary store to a cold line needs.

use super::cursor::{Cursor, peel};
use super::lookahead::Lookahead;
use crate::lanes::{CACHE_LINE, LANE, Lanes, load_part, prefetch, stream_lane, stream_word};
use crate::plan::{Axis, Plan};

/// The shortest run to stream whatever its alignment: memory is slow to take a part of a line.
pub const STREAMED_RUN: usize = 1024;

/// Whether [`words`] suits the items, given the bytes in each run that they form.
pub fn suits_words(plan: &Plan, run: usize) -> bool {
    let offsets =
        plan.axes.iter().fold(plan.dst | plan.itemsize, |bits, axis| bits | axis.dst as usize);
    offsets.is_multiple_of(CACHE_LINE)
        || offsets.is_multiple_of(8) && plan.itemsize >= 32 && run >= STREAMED_RUN
}

/// Fetches the lines that the plan's items only partly cover. Those need ordinary stores, and one
/// that missed the cache would hold up every streaming store behind it.
pub fn prefetch_edges(plan: &Plan) {
    let size = plan.itemsize;
    Cursor::start(plan).each(&plan.axes, &mut |at| {
        for edge in [at.dst as usize, (at.dst as usize).wrapping_add(size)] {
            if !edge.is_multiple_of(CACHE_LINE) {
                prefetch(edge);
            }
        }
    });
}

/// Copies the items of one axis, given their size.
type Loop = unsafe fn(Cursor, Axis, usize, &mut Lookahead);

/// Needs a loop that suits the plan, and a fence afterwards. Fetches `next`'s source meanwhile.
pub unsafe fn copy(plan: &Plan, next: Option<&Plan>, items: Loop) {
    let (inner, rest) = peel(&plan.axes);
    let mut ahead = next.map_or_else(Lookahead::default, |next| Lookahead::new(next, plan.bytes()));
    // SAFETY: these are the plan's items.
    Cursor::start(plan)
        .each(rest, &mut |at| unsafe { items(at, inner, plan.itemsize, &mut ahead) });
}

/// For items of 16 bytes or more that start and end on 8-byte boundaries. Neighbours complete each
/// other's lines in the CPU's write buffers.
pub unsafe fn words(start: Cursor, axis: Axis, size: usize, ahead: &mut Lookahead) {
    for index in 0..axis.extent {
        let Cursor { dst, src } = start.along(axis, index);
        // SAFETY: the words make up the item, and each is aligned for its store.
        unsafe {
            let short =
                |at: usize| stream_word(dst.add(at), src.add(at).cast::<i64>().read_unaligned());
            let long = |at: usize| stream_lane(dst.add(at), load_part(src.add(at), LANE));
            let mut done = dst as usize % 16;
            if done != 0 {
                short(0);
            }
            while size - done >= CACHE_LINE {
                ahead.advance();
                (0..4).for_each(|word| long(done.wrapping_add(word * 16)));
                done += CACHE_LINE;
            }
            if done != size {
                ahead.advance();
            }
            while size - done >= 16 {
                long(done);
                done += 16;
            }
            if done != size {
                short(done);
            }
        }
    }
}

/// For items of a cache line or more, at any alignment.
pub unsafe fn lines<V: Lanes>(start: Cursor, axis: Axis, size: usize, ahead: &mut Lookahead) {
    // SAFETY: each is one of the caller's items.
    unsafe {
        V::enter(
            #[inline(always)]
            move || {
                for index in 0..axis.extent {
                    write_lines::<V>(start.along(axis, index), size, || ahead.advance());
                }
            },
        )
    }
}

/// Copies `size` bytes. Streams the whole lines among
/// them, and calls `each` before every one.
#[inline(always)]
pub unsafe fn write_lines<V: Lanes>(
    Cursor { dst, src }: Cursor,
    size: usize,
    mut each: impl FnMut(),
) {
    let head = (dst as usize).wrapping_neg() % CACHE_LINE;
    let head = head.min(size);
    let lines = (size - head) / CACHE_LINE;
    let tail = head + lines * CACHE_LINE;
    // SAFETY: the head, the aligned lines and the tail make up the bytes.
    unsafe {
        if head != 0 {
            dst.copy_from_nonoverlapping(src, head);
        }
        let (mut to, mut from) = (dst.add(head), src.add(head));
        for _ in 0..lines {
            each();
            V::stream_line(to, from);
            (to, from) = (to.add(CACHE_LINE), from.add(CACHE_LINE));
        }
        if tail != size {
            dst.add(tail).copy_from_nonoverlapping(src.add(tail), size - tail);
        }
    }
}
