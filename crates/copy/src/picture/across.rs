//! The pass across a few rows, from the source itself where the kernel can read it in place.

use std::ops::Range;

use strided_core::Result;
use strided_core::host::Block;

use super::passes::{self, Columns};
use super::plain;
use super::sides::{Picture, Table};
use crate::cpu::Cpu;
use crate::lanes::{CACHE_LINE, LANE, Vector, with_lanes};

/// A pitch for rows of `bytes`. Narrow ones stay close, since a band of them may be very tall.
fn pitch_for(bytes: usize) -> usize {
    if bytes > CACHE_LINE { bytes.next_multiple_of(CACHE_LINE) } else { bytes }
}

pub struct Across<'a> {
    src: Picture,
    table: Table<'a>,
    cpu: &'a Cpu,
    /// The most rows at a time.
    pub group: usize,
    /// The source's columns that the windows cover. They may pass its last.
    pub span: Range<usize>,
    /// A pitch for rows of the span, and one for resized rows. Each leaves the room that the kernel needs.
    pub span_pitch: usize,
    pub pitch: usize,
    /// A group of rows of the span.
    staged: Option<Block>,
}

impl<'a> Across<'a> {
    pub fn new(src: Picture, table: Table<'a>, cpu: &'a Cpu) -> Self {
        let (last, channels) = (table.starts.len() - 1, src.shape[2]);
        let span = table.starts[0] as usize..table.starts[last] as usize + table.taps;
        Self {
            src,
            table,
            cpu,
            group: with_lanes!(cpu.row_isa, V => passes::rows_at_once::<V>(), else 1),
            span_pitch: pitch_for(span.len() * channels + LANE),
            pitch: pitch_for(last / 4 * 4 * channels + LANE),
            span,
            staged: None,
        }
    }

    /// Room for a group of rows of the span, and a cache line.
    pub fn staging(&mut self) -> Result<*mut u8> {
        Ok(match &mut self.staged {
            Some(memory) => memory.as_ptr(),
            none => {
                none.insert(Block::new(self.group * self.span_pitch + CACHE_LINE, true)?).as_ptr()
            }
        })
    }

    /// Copies the span of some rows of the source, as dense pixels.
    ///
    /// # Safety
    /// The source is readable, and `to` has room for the rows at the span's pitch.
    pub unsafe fn copy_span(&self, to: *mut u8, rows: Range<usize>) -> Result<()> {
        let columns = self.span.start..self.span.end.min(self.src.shape[1]);
        let from = self.src.sliced(0, rows).sliced(1, columns);
        // SAFETY: the caller's promise.
        unsafe {
            Picture::pitched(to as usize, from.shape, self.span_pitch).write(&from, None, self.cpu)
        }
    }

    fn columns(&self, step: usize, is_reversed: bool) -> Columns {
        let Table { starts, taps, .. } = self.table;
        let (weights, channels) = (self.table.weights_of(0), self.src.shape[2]);
        Columns {
            starts: starts.as_ptr(),
            weights,
            taps,
            count: starts.len(),
            channels,
            step,
            is_reversed,
        }
    }

    /// # Safety
    /// As for [`passes::across`].
    unsafe fn run(&self, to: *mut u8, from: (*const u8, isize), rows: usize, columns: &Columns) {
        // SAFETY: the caller's duties are the same.
        unsafe {
            with_lanes!(
                self.cpu.row_isa,
                V => V::enter(#[inline(always)] || passes::across::<V>((to, self.pitch), from, rows, columns)),
                else plain::across(to, from.0, columns)
            )
        }
    }

    /// Resizes up to a group of rows that are at `staged`.
    ///
    /// # Safety
    /// `staged` is what [`Self::staging`] gave, the table is sound, and `to` has room for the rows.
    pub unsafe fn resize_staged(&self, to: *mut u8, staged: *mut u8, rows: usize) {
        let channels = self.src.shape[2];
        let from = staged.wrapping_sub(self.span.start * channels).cast_const();
        // SAFETY: the caller's promise, and the pitches leave a lane to spare.
        unsafe {
            self.run(to, (from, self.span_pitch as isize), rows, &self.columns(channels, false))
        }
    }

    /// Resizes up to a group of the source's rows.
    ///
    /// # Safety
    /// The source is readable, the table is sound, and `to` has room for the rows.
    pub unsafe fn resize(&mut self, to: *mut u8, rows: Range<usize>) -> Result<()> {
        let (channels, [stride, step, channel_step]) = (self.src.shape[2], self.src.strides);
        let is_packed = match channels {
            1 => step == 1,
            _ => (channels as isize..=4).contains(&step) && channel_step.abs() == 1,
        };
        let highest = self.src.row(rows.start).max(self.src.row(rows.end - 1));
        // SAFETY: the caller's promise. In place, no read passes the source's highest byte.
        unsafe {
            if is_packed && highest + self.span.end * step as usize + LANE <= self.src.end() {
                let is_reversed = channels > 1 && channel_step < 0;
                let first = self.src.row(rows.start) - if is_reversed { channels - 1 } else { 0 };
                let columns = self.columns(step as usize, is_reversed);
                self.run(to, (first as *const u8, stride), rows.len(), &columns);
            } else {
                let staged = self.staging()?;
                self.copy_span(staged, rows.clone())?;
                self.resize_staged(to, staged, rows.len());
            }
        }
        Ok(())
    }
}
