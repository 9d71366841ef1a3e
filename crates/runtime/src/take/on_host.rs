//! Picks rows of a table that the CPU reads.

use std::ops::Range;

use strided_copy::{Index, Scalar};
use strided_core::{Result, Space, host};

use super::rows::{Picker, Take};
use crate::Region;
use crate::transfer::{Settings, transfer};

/// Rows that cannot go straight to their place are collected in this many bytes, within the cache.
const BUFFER_BYTES: usize = 256 << 10;

/// The same on the way to a GPU, where each transfer has a cost of its own.
const DEVICE_BUFFER_BYTES: usize = 8 << 20;

pub fn run(take: &Take) -> Result<()> {
    let Take { dst, src, indices, settings, .. } = take;
    if src.space == Space::Pinned {
        strided_cuda::wait_on_host([&**src.allocation()], &settings.ordering)?;
    }
    let is_usable = indices.space == Space::Host
        && indices.is_contiguous()
        && indices.address.is_multiple_of(indices.itemsize)
        && !dst.may_overlap(indices)?;
    // SAFETY: each region is dense, aligned host memory of that type.
    unsafe {
        match take.index_type {
            Scalar::INT32 if is_usable => Host { take, indices: values::<i32>(indices) }.run(),
            Scalar::INT64 if is_usable => Host { take, indices: values::<i64>(indices) }.run(),
            _ => Host { take, indices: values::<i64>(&widened_indices(take)?) }.run(),
        }
    }
}

/// The indices as dense `i64`s on the host, once they have been checked.
pub fn checked_indices(take: &Take) -> Result<Region> {
    let wide = widened_indices(take)?;
    // SAFETY: the region is dense, aligned host memory of that type.
    Host { take, indices: unsafe { values::<i64>(&wide) } }.check()?;
    Ok(wide)
}

fn widened_indices(take: &Take) -> Result<Region> {
    let wide = dense(&take.indices.shape, size_of::<i64>())?;
    take.widen_indices(&wide, Settings::plain(take.settings.ordering.clone())).map(|()| wide)
}

struct Host<'a, I> {
    take: &'a Take,
    indices: &'a [I],
}

impl<I: Index> Host<'_, I> {
    fn run(&self) -> Result<()> {
        let Take { dst, src, settings, is_new, index_type, .. } = self.take;
        let can_check_meanwhile = *is_new
            && index_type.is_signed()
            && is_direct(dst, settings)
            && !dst.geometry().is_empty()
            && !src.geometry().is_empty()
            && !dst.may_overlap(src)?;
        if can_check_meanwhile && self.pick(dst, src, 0..self.indices.len()) {
            return Ok(());
        }
        self.check()?;
        self.take.copy_rows(self, settings)
    }

    fn check(&self) -> Result<()> {
        match strided_copy::first_outside(self.indices, self.take.allowed()) {
            Some(at) => Err(self.take.out_of_range(at, self.indices[at].into())),
            None => Ok(()),
        }
    }

    /// Whether every index was in range. `dense` is apart from `src`.
    fn pick(&self, dense: &Region, src: &Region, positions: Range<usize>) -> bool {
        let (axis, indices) = (self.take.axis, &self.indices[positions]);
        // SAFETY: both regions lie within live host memory, and the destination is dense and apart.
        unsafe { strided_copy::take(dense.address, src.address, src.geometry(), axis, indices) }
    }

    /// One row, with an axis of extent 1 for each of the indices'.
    fn row(&self, src: &Region, index: i64) -> Region {
        let axis = self.take.axis;
        let position = index.rem_euclid(src.shape[axis] as i64) as usize;
        let mut row = src.sliced(axis, position..position + 1);
        row.shape.remove(axis);
        row.strides.remove(axis);
        for _ in &self.take.indices.shape {
            row.shape.insert(axis, 1);
            row.strides.insert(axis, 0);
        }
        row
    }
}

impl<I: Index> Picker for Host<'_, I> {
    fn pick_into(
        &self,
        dst: &Region,
        src: &Region,
        positions: Range<usize>,
        settings: &Settings,
    ) -> Result<bool> {
        if let [index] = self.indices[positions.clone()] {
            return transfer(dst, &self.row(src, index.into()), settings).map(|()| true);
        }
        Ok(is_direct(dst, settings) && self.pick(dst, src, positions))
    }

    fn room(&self, dst: &Region) -> usize {
        if dst.space == Space::Host { BUFFER_BYTES } else { DEVICE_BUFFER_BYTES }
    }

    fn collect(&self, shape: &[usize], src: &Region, positions: Range<usize>) -> Result<Region> {
        dense(shape, src.itemsize).inspect(|buffer| _ = self.pick(buffer, src, positions))
    }
}

/// Whether the rows can go straight to their places.
fn is_direct(dst: &Region, settings: &Settings) -> bool {
    settings.is_plain() && dst.space == Space::Host && dst.is_contiguous()
}

fn dense(shape: &[usize], itemsize: usize) -> Result<Region> {
    Region::dense(shape, itemsize, |size| host::allocate(size, false))
}

/// # Safety
/// The region is dense, aligned host memory that holds `I`s.
unsafe fn values<I>(region: &Region) -> &[I] {
    match region.geometry().volume() {
        0 => &[],
        // SAFETY: the caller's promise.
        count => unsafe { std::slice::from_raw_parts(region.address as *const I, count) },
    }
}
