//! Copies long dense runs, fetching memory ahead.
//!
//! One core waits on few misses at once, and the hardware starts afresh at each run and page. Fetching
//! ahead, in several places by turns, keeps more of them in flight than memcpy does.

use super::cursor::{Cursor, peel};
use crate::lanes::{CACHE_LINE, Lanes, prefetch_near};
use crate::plan::Plan;
use crate::run::Run;

/// A long run is copied in this many parts by turns, since the hardware fetches for each.
const PARTS: usize = 4;

/// A run this long is copied by parts.
pub const LONG_RUN: usize = 8 * PARTS * Run::AHEAD;

const PAGE: usize = 4096;

/// Copies a plan whose items are at least two lines long. With `STREAM`, the caller must fence afterwards.
pub unsafe fn copy<V: Lanes, const STREAM: bool>(plan: &Plan) {
    let (size, (inner, rest)) = (plan.itemsize, peel(&plan.axes));
    let lead = Run::lead(size);
    Cursor::start(plan).each(rest, &mut |row| {
        for index in 0..inner.extent {
            let at = row.along(inner, index);
            let item = Run { dst: at.dst as usize, src: at.src as usize, size };
            // SAFETY: it is one of the plan's items.
            unsafe { run::<V, STREAM>(item, at.along(inner, lead).src as usize) }
        }
    });
}

/// `run` is at least a line long, or two to stream. `coming` is the source to fetch during its last bytes.
#[inline]
pub unsafe fn run<V: Lanes, const STREAM: bool>(run: Run, coming: usize) {
    // SAFETY: the caller has the instructions.
    unsafe {
        V::enter(
            #[inline(always)]
            move || lines::<V, STREAM>(run, coming),
        )
    }
}

#[inline(always)]
unsafe fn lines<V: Lanes, const STREAM: bool>(Run { dst, src, size }: Run, coming: usize) {
    let (to, from) = (dst as *mut u8, src as *const u8);
    macro_rules! copy_line {
        ($at:expr, $wanted:expr) => {{
            prefetch_near($wanted);
            if STREAM {
                V::stream_line(to.add($at), from.add($at));
            } else {
                prefetch_near(dst.wrapping_add($at).wrapping_add(Run::AHEAD));
                V::copy_line(to.add($at), from.add($at));
            }
        }};
    }
    let (ahead, turn, last) =
        (src.wrapping_add(Run::AHEAD), size.saturating_sub(Run::AHEAD), size - CACHE_LINE);
    let mut at = dst.wrapping_neg() % CACHE_LINE;
    // SAFETY: the caller gives a valid run. Each line lies within it, and is aligned if it is streamed.
    unsafe {
        // A line that takes both kinds of store is slow, so the ends of a streamed run are exact.
        if at != 0 {
            to.copy_from_nonoverlapping(from, if STREAM { at } else { CACHE_LINE });
        }
        if size >= LONG_RUN {
            // Parts that began a whole number of pages apart would compete for the same cache sets.
            let part = (turn - at) / PARTS / PAGE * PAGE - PAGE / PARTS;
            for first in (at..at + part).step_by(CACHE_LINE) {
                for at in (0..PARTS).map(|index| first.wrapping_add(index.wrapping_mul(part))) {
                    copy_line!(at, ahead.wrapping_add(at).wrapping_sub(Run::AHEAD / 2));
                }
            }
            at += PARTS * part;
        }
        while at < turn {
            copy_line!(at, ahead.wrapping_add(at));
            at += CACHE_LINE;
        }
        while at <= last {
            copy_line!(at, coming.wrapping_add(at - turn));
            at += CACHE_LINE;
        }
        prefetch_near(coming.wrapping_add(size - 1 - turn));
        if at != size {
            let first = if STREAM { at } else { last };
            to.add(first).copy_from_nonoverlapping(
                from.add(first),
                if STREAM { size - at } else { CACHE_LINE },
            );
        }
    }
}
