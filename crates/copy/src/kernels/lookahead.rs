//! Fetches the next tile's source while this tile is written, so that reads and writes share the
//! time as they do in memcpy. The hardware cannot foresee many short runs.

use crate::lanes::{CACHE_LINE, prefetch};
use crate::plan::{Kind, Plan};
use crate::tiling::{FEW_RUNS, source_order};

#[derive(Clone, Copy, Default)]
struct Counter {
    index: usize,
    extent: usize,
    stride: usize,
}

/// Walks the cache lines of a source in ascending order. The default has none.
#[derive(Default)]
pub struct Lookahead {
    /// The lines to fetch for each line written; 0 once all are fetched.
    pace: usize,
    line: usize,
    /// The start and the length of the current run of bytes.
    start: usize,
    length: usize,
    /// The loops over runs. A tile with more than these is only partly fetched.
    counters: [Counter; 4],
}

impl Lookahead {
    /// Spreads the source of `next` over the writing of `written` bytes.
    pub fn new(next: &Plan, written: usize) -> Self {
        let start = next.src_span().start;
        let mut ahead = Self {
            start,
            line: start & !(CACHE_LINE - 1),
            length: next.itemsize,
            ..Self::default()
        };
        let (mut counters, mut runs) = (ahead.counters.iter_mut(), 1);
        for axis in source_order(next)
            .into_iter()
            .map(|axis| next.axes[axis])
            .filter(|axis| axis.extent > 1)
        {
            let stride = axis.src.unsigned_abs();
            if runs == 1 && stride <= ahead.length + CACHE_LINE {
                ahead.length += stride * (axis.extent - 1);
            } else if let Some(counter) = counters.next() {
                *counter = Counter { index: 0, extent: axis.extent, stride };
                runs *= axis.extent;
            }
        }
        if runs > FEW_RUNS || matches!(next.kind(), Kind::Transpose { .. }) {
            ahead.pace = (runs * ahead.length.next_multiple_of(CACHE_LINE)).div_ceil(written);
        }
        ahead
    }

    #[inline(always)]
    pub fn advance(&mut self) {
        for _ in 0..self.pace {
            prefetch(self.line);
            self.line = self.line.wrapping_add(CACHE_LINE);
            if self.line >= self.start.wrapping_add(self.length) && !self.next_run() {
                self.pace = 0;
                return;
            }
        }
    }

    #[inline(always)]
    fn next_run(&mut self) -> bool {
        for counter in &mut self.counters {
            if counter.index + 1 < counter.extent {
                counter.index += 1;
                self.start += counter.stride;
                self.line = self.start & !(CACHE_LINE - 1);
                return true;
            }
            self.start -= counter.stride * std::mem::take(&mut counter.index);
        }
        false
    }
}
