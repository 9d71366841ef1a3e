//! Picks rows by index along one axis, as `np.take` does.

use strided_copy::{Index, Scalar};
use strided_core::{Geometry, Result, Space, bail, dense_strides, host};

use crate::Region;
use crate::transfer::{Conversion, Settings, check_apart_from_shapes, duplicate, transfer};

/// Rows that cannot go straight to their place are collected in this many bytes, within the cache.
const BUFFER_BYTES: usize = 256 << 10;

/// The same on the way to a GPU, where each transfer has a cost of its own.
const DEVICE_BUFFER_BYTES: usize = 8 << 20;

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

impl Take {
    /// An index out of range fails with `Bounds` before anything is written, unless `dst` is new.
    pub fn run(&self) -> Result<()> {
        let Self { dst, src, axis, indices, index_type, settings, .. } = self;
        check_apart_from_shapes(dst, src, settings)?;
        let fits = *axis < src.shape.len() && {
            let (before, after) = (&src.shape[..*axis], &src.shape[axis + 1..]);
            before.iter().chain(&indices.shape).chain(after).eq(&dst.shape)
        };
        if !fits || index_type.itemsize() != indices.itemsize {
            bail!(Layout, "shape {:?} is not what axis {axis} of {:?} gives", dst.shape, src.shape);
        }
        let is_usable = indices.space == Space::Host
            && indices.is_contiguous()
            && indices.address.is_multiple_of(indices.itemsize)
            && !dst.may_overlap(indices)?;
        // SAFETY: each region is dense, aligned host memory of that type.
        unsafe {
            match *index_type {
                Scalar::INT32 if is_usable => self.run_with(values::<i32>(indices)),
                Scalar::INT64 if is_usable => self.run_with(values::<i64>(indices)),
                _ => self.run_with(values::<i64>(&self.widened_indices()?)),
            }
        }
    }

    fn widened_indices(&self) -> Result<Region> {
        let wide = dense_on_host(&self.indices.shape, size_of::<i64>())?;
        let (dst, src) = (Scalar::INT64, self.index_type);
        let conversion = Some(Conversion { dst, src, scale: vec![], bias: vec![], axis: 0 });
        let settings = Settings { conversion, ..Settings::plain(self.settings.ordering.clone()) };
        transfer(&wide, &self.indices, &settings).map(|()| wide)
    }

    fn run_with<I: Index>(&self, indices: &[I]) -> Result<()> {
        let Self { dst, src, axis, settings, .. } = self;
        let is_simple = self.is_new && self.index_type.is_signed() && is_direct(dst, src, settings);
        if is_simple
            && !dst.geometry().is_empty()
            && !src.geometry().is_empty()
            && !dst.may_overlap(src)?
        {
            // SAFETY: both regions lie within live host memory, and the destination is dense and apart.
            if unsafe {
                strided_copy::take(dst.address, src.address, src.geometry(), *axis, indices)
            } {
                return Ok(());
            }
        }
        let extent = self.src.shape[self.axis] as i64;
        // An unsigned index from 2^63 has wrapped round.
        let lowest = if self.index_type.is_signed() { -extent } else { 0 };
        if let Some(at) = strided_copy::first_outside(indices, lowest..extent) {
            let index: i64 = indices[at].into();
            let index =
                if lowest == 0 && index < 0 { i128::from(index as u64) } else { index.into() };
            bail!(
                Bounds,
                "index {index}, at position {at}, is outside axis {} of extent {extent}",
                self.axis
            );
        }
        if self.dst.geometry().is_empty() {
            return Ok(());
        }
        let saved = self.dst.may_overlap(&self.src)?.then_some(&self.src);
        let saved =
            saved.map(|src| duplicate(src, src.space, &self.settings.ordering)).transpose()?;
        self.copy(&self.dst, saved.as_ref().unwrap_or(&self.src), indices, &self.settings)
    }

    /// Copies a part that is not empty, cutting it up until some way can take it whole.
    fn copy<I: Index>(
        &self,
        dst: &Region,
        src: &Region,
        indices: &[I],
        settings: &Settings,
    ) -> Result<()> {
        let (axis, index_axes) = (self.axis, self.indices.shape.len());
        let on_host = src.space == Space::Host;
        // SAFETY: both regions lie within live host memory, and the destination is dense and apart.
        let take_into = |dense: &Region| unsafe {
            strided_copy::take(dense.address, src.address, src.geometry(), axis, indices);
        };
        if let [index] = indices {
            return transfer(dst, &self.row(src, (*index).into()), settings);
        }
        if is_direct(dst, src, settings) {
            take_into(dst);
            return Ok(());
        }
        let room = if dst.space == Space::Host { BUFFER_BYTES } else { DEVICE_BUFFER_BYTES };
        let bytes = dst.geometry().volume().saturating_mul(src.itemsize);
        if on_host && bytes <= room {
            let buffer = dense_on_host(&dst.shape, src.itemsize)?;
            take_into(&buffer);
            return transfer(dst, &buffer, settings);
        }
        // A GPU copies one row at a time, for all positions of the axes before.
        let first = if on_host { 0 } else { axis };
        let cut =
            (first..axis + index_axes).find(|&cut| dst.shape[cut] > 1).expect("several indices");
        let extent = dst.shape[cut];
        let step = if on_host { (room / (bytes / extent)).max(1) } else { 1 };
        (0..extent).step_by(step).try_for_each(|start| {
            let range = start..extent.min(start + step);
            let (part, settings) =
                (dst.sliced(cut, range.clone()), settings.sliced(cut, range.clone()));
            if cut < axis {
                return self.copy(&part, &src.sliced(cut, range), indices, &settings);
            }
            let each = indices.len() / extent;
            self.copy(&part, src, &indices[range.start * each..range.end * each], &settings)
        })
    }

    /// One row, with an axis of extent 1 for each of the indices'.
    fn row(&self, src: &Region, index: i64) -> Region {
        let extent = src.shape[self.axis];
        let position = index.rem_euclid(extent as i64) as usize;
        let mut row = src.sliced(self.axis, position..position + 1);
        row.shape.remove(self.axis);
        row.strides.remove(self.axis);
        for _ in &self.indices.shape {
            row.shape.insert(self.axis, 1);
            row.strides.insert(self.axis, 0);
        }
        row
    }
}

/// Whether the rows can go straight to their places.
fn is_direct(dst: &Region, src: &Region, settings: &Settings) -> bool {
    settings.is_plain()
        && (dst.space, src.space) == (Space::Host, Space::Host)
        && dst.is_contiguous()
}

fn dense_on_host(shape: &[usize], itemsize: usize) -> Result<Region> {
    let mut strides = vec![0; shape.len()];
    dense_strides(shape, itemsize, &mut strides);
    let size = Geometry { shape, strides: &strides, itemsize }.span()?.size;
    Region::new(host::allocate(size, false)?, 0, itemsize, shape.iter().copied().zip(strides))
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
