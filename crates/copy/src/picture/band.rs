//! A window of rows that moves down a picture, and stays in the cache.

use std::ops::Range;

use strided_core::Result;
use strided_core::host::Block;

use super::passes;
use super::plain;
use super::sides::Table;
use crate::isa::Isa;
use crate::lanes::{CACHE_LINE, Vector, with_lanes};

/// Rows that the pass down has yet to finish with.
pub struct Band<'a> {
    table: Table<'a>,
    /// The rows of the source, and how many are added at a time.
    height: usize,
    group: usize,
    memory: Block,
    pitch: usize,
    capacity: usize,
    held: Range<usize>,
}

impl<'a> Band<'a> {
    pub fn new(table: Table<'a>, height: usize, group: usize, pitch: usize) -> Result<Self> {
        // With more spare rows, those that are held move back to the start less often.
        let capacity = table.taps + group + (4 * table.taps).min(256);
        let memory = Block::new(capacity * pitch + CACHE_LINE, true)?;
        Ok(Self { table, height, group, memory, pitch, capacity, held: 0..0 })
    }

    fn place_of(&self, row: usize) -> *mut u8 {
        self.memory.as_ptr().wrapping_add((row - self.held.start) * self.pitch)
    }

    /// Moves on to the window of one row of the result. `add` writes rows of the source that it lacks.
    pub fn advance(
        &mut self,
        row: usize,
        mut add: impl FnMut(*mut u8, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let (start, taps) = (self.table.starts[row] as usize, self.table.taps);
        if start >= self.held.end {
            self.held = start..start;
        } else if start + taps + self.group > self.held.start + self.capacity {
            let size = (self.held.end - start) * self.pitch;
            // SAFETY: both runs are within the band.
            unsafe { self.memory.as_ptr().copy_from(self.place_of(start), size) };
            self.held.start = start;
        }
        while self.held.end < self.height.min(start + taps) {
            let next = self.held.end..self.height.min(self.held.end + self.group);
            add(self.place_of(next.start), next.clone())?;
            self.held.end = next.end;
        }
        Ok(())
    }

    /// Mixes the first `bytes` of the window's rows into one.
    ///
    /// # Safety
    /// 1. The band has just advanced to `row`, whose weights are readable. The CPU has `isa`.
    /// 2. `bytes` is within the pitch, and `to` has room for them and a cache line.
    pub unsafe fn mix(&self, to: *mut u8, row: usize, bytes: usize, isa: Isa) {
        let from = (self.place_of(self.table.starts[row] as usize).cast_const(), self.pitch);
        let weights = (self.table.weights_of(row), self.table.taps);
        // SAFETY: the window is within the band's capacity. Its rows past the source have no weight.
        unsafe {
            with_lanes!(
                isa,
                V => V::enter(#[inline(always)] || passes::down::<V>(to, from, bytes, weights)),
                else plain::down(to, from, bytes, weights)
            )
        }
    }
}
