//! Makes some rows of a piece on one thread, and writes them out a few at a time.

use std::ops::Range;

use strided_core::Result;
use strided_core::host::Block;

use super::across::Across;
use super::band::Band;
use super::sides::{Cast, Picture, Piece};
use crate::cpu::Cpu;
use crate::lanes::CACHE_LINE;

/// Finished rows are cast and written about this many bytes at a time.
const FINISHED_BYTES: usize = 16 << 10;

/// Rows of a destination, and what becomes of the bytes that go there.
pub struct Output<'a> {
    pub dst: &'a Picture,
    pub rows: Range<usize>,
    pub cast: Option<&'a Cast<'a>>,
    pub cpu: &'a Cpu,
}

impl Output<'_> {
    /// `make` writes up to `group` rows as bytes, `pitch` apart, and may overwrite a cache line after them.
    ///
    /// # Safety
    /// The destination is as for [`crate::convert`], and a row of it fits the pitch.
    pub unsafe fn write_groups(
        &self,
        pitch: usize,
        group: usize,
        mut make: impl FnMut(*mut u8, Range<usize>) -> Result<()>,
    ) -> Result<()> {
        let most = (FINISHED_BYTES / pitch).clamp(1, self.rows.len()).next_multiple_of(group);
        let finished = Block::new(most * pitch + CACHE_LINE, false)?;
        for first in self.rows.clone().step_by(most) {
            let end = self.rows.end.min(first + most);
            let to = self.dst.sliced(0, first..end);
            let from = Picture::pitched(finished.as_ptr() as usize, to.shape, pitch);
            for row in (first..end).step_by(group) {
                make(from.row(row - first) as *mut u8, row..end.min(row + group))?;
            }
            // SAFETY: the caller's promise, and the block holds these rows.
            unsafe { to.write(&from, self.cast, self.cpu) }?;
        }
        Ok(())
    }

    /// The same, a dense row at a time.
    ///
    /// # Safety
    /// The destination is as for [`crate::convert`].
    pub unsafe fn write(&self, mut make: impl FnMut(*mut u8, usize) -> Result<()>) -> Result<()> {
        let pitch = self.dst.shape[1] * self.dst.shape[2];
        // SAFETY: the caller's promise.
        unsafe { self.write_groups(pitch, 1, |to, rows| make(to, rows.start)) }
    }
}

/// # Safety
/// As for [`super::resize`].
pub unsafe fn make_rows(
    Piece { dst, src, tables, is_down_first }: &Piece,
    rows: Range<usize>,
    cast: Option<&Cast>,
    cpu: &Cpu,
) -> Result<()> {
    let (output, channels) = (Output { dst, rows: rows.clone(), cast, cpu }, src.shape[2]);
    // SAFETY: the caller's duties are the same. Each buffer has the pitch that its kernel needs.
    unsafe {
        let Some([down, columns]) = *tables else {
            return dst.sliced(0, rows.clone()).write(&src.sliced(0, rows), cast, cpu);
        };
        if down.taps == 0 {
            let pick = [pick::<1>, pick::<2>, pick::<3>, pick::<4>][channels - 1];
            return output.write(|to, row| {
                pick(to, src, down.starts[row] as usize, columns.starts);
                Ok(())
            });
        }
        let mut across = Across::new(*src, columns, cpu);
        if *is_down_first {
            let mut band = Band::new(down, src.shape[0], 8, across.span_pitch)?;
            let (mixed, bytes) = (across.staging()?, across.span.len() * channels);
            output.write_groups(across.pitch, across.group, |to, rows| {
                for (index, row) in rows.clone().enumerate() {
                    band.advance(row, |place, next| across.copy_span(place, next))?;
                    band.mix(mixed.add(index * across.span_pitch), row, bytes, cpu.row_isa);
                }
                across.resize_staged(to, mixed, rows.len());
                Ok(())
            })
        } else {
            let mut band = Band::new(down, src.shape[0], across.group, across.pitch)?;
            output.write(|to, row| {
                band.advance(row, |place, next| across.resize(place, next))?;
                band.mix(to, row, dst.shape[1] * channels, cpu.row_isa);
                Ok(())
            })
        }
    }
}

/// # Safety
/// The row and the columns are the source's, and `to` has room for their pixels.
unsafe fn pick<const CHANNELS: usize>(to: *mut u8, src: &Picture, row: usize, columns: &[u32]) {
    let (row, [_, step, channel_step]) = (src.row(row) as *const u8, src.strides);
    for (x, &column) in columns.iter().enumerate() {
        // SAFETY: the caller's promise.
        unsafe {
            let pixel = row.offset((column as isize).wrapping_mul(step));
            let channel = |at: usize| pixel.offset((at as isize).wrapping_mul(channel_step)).read();
            to.cast::<[u8; CHANNELS]>().add(x).write(std::array::from_fn(channel));
        }
    }
}
