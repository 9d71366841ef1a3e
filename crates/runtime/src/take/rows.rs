//! The rows that a `take` asks for, and how they are cut into parts that the CPU or a GPU can pick.

use std::ops::Range;

use strided_copy::Scalar;
use strided_core::{Code, Error, Result};

use crate::Region;
use crate::transfer::{Conversion, Settings, duplicate, transfer};

pub struct Take {
    /// Its shape is that of `src`, with the shape of `indices` in place of `axis`.
    pub dst: Region,
    pub src: Region,
    pub axis: usize,
    /// Integers, of `index_type`.
    pub indices: Region,
    pub index_type: Scalar,
    pub settings: Settings,
    /// Whether nobody will see `dst` after a failure, which spares a pass over the indices.
    pub is_new: bool,
}

/// The CPU or a GPU, with indices that have been checked.
pub(super) trait Picker {
    /// Copies the rows at `positions` among the indices to their places, if it can.
    fn pick_into(
        &self,
        dst: &Region,
        src: &Region,
        positions: Range<usize>,
        settings: &Settings,
    ) -> Result<bool>;
    /// How many bytes of rows to collect at a time, where it cannot.
    fn room(&self, dst: &Region) -> usize;
    /// New dense memory, with rows picked into it.
    fn collect(&self, shape: &[usize], src: &Region, positions: Range<usize>) -> Result<Region>;
}

impl Take {
    /// Casts the indices into `wide`, which holds `i64`s.
    pub(super) fn widen_indices(&self, wide: &Region, settings: Settings) -> Result<()> {
        let (dst, src) = (Scalar::INT64, self.index_type);
        let conversion = Some(Conversion { dst, src, scale: vec![], bias: vec![], axis: 0 });
        transfer(wide, &self.indices, &Settings { conversion, ..settings })
    }

    /// The indices that are in range, once widened. An unsigned one from 2^63 has wrapped round.
    pub(super) fn allowed(&self) -> Range<i64> {
        let extent = self.src.shape[self.axis] as i64;
        (if self.index_type.is_signed() { -extent } else { 0 })..extent
    }

    pub(super) fn out_of_range(&self, position: usize, index: i64) -> Error {
        let index =
            if self.index_type.is_signed() { index.into() } else { i128::from(index as u64) };
        let (axis, extent) = (self.axis, self.src.shape[self.axis]);
        let message = format!(
            "index {index}, at position {position}, is outside axis {axis} of extent {extent}"
        );
        Error::new(Code::Bounds, message)
    }

    pub(super) fn copy_rows(&self, picker: &impl Picker, settings: &Settings) -> Result<()> {
        let Self { dst, src, indices, .. } = self;
        if dst.geometry().is_empty() {
            return Ok(());
        }
        let saved = dst.may_overlap(src)?.then(|| duplicate(src, src.space, &settings.ordering));
        let (saved, positions) = (saved.transpose()?, 0..indices.geometry().volume());
        self.copy_part(picker, dst, saved.as_ref().unwrap_or(src), positions, settings)
    }

    /// Copies a part that is not empty, cutting it up until the picker can take it whole.
    fn copy_part(
        &self,
        picker: &impl Picker,
        dst: &Region,
        src: &Region,
        positions: Range<usize>,
        settings: &Settings,
    ) -> Result<()> {
        if picker.pick_into(dst, src, positions.clone(), settings)? {
            return Ok(());
        }
        let (room, bytes) =
            (picker.room(dst), dst.geometry().volume().saturating_mul(src.itemsize));
        let mut cuts = (0..self.axis + self.indices.shape.len()).filter(|&cut| dst.shape[cut] > 1);
        let Some(cut) = cuts.next().filter(|_| bytes > room) else {
            return transfer(dst, &picker.collect(&dst.shape, src, positions)?, settings);
        };
        let extent = dst.shape[cut];
        let step = (room / (bytes / extent)).max(1);
        (0..extent).step_by(step).try_for_each(|start| {
            let range = start..extent.min(start + step);
            let (part, settings) =
                (dst.sliced(cut, range.clone()), settings.sliced(cut, range.clone()));
            if cut < self.axis {
                return self.copy_part(
                    picker,
                    &part,
                    &src.sliced(cut, range),
                    positions.clone(),
                    &settings,
                );
            }
            let at = |index: usize| positions.start + index * (positions.len() / extent);
            self.copy_part(picker, &part, src, at(range.start)..at(range.end), &settings)
        })
    }
}
