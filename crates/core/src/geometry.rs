//! Shapes and byte strides, and the check that they stay inside their memory.

use crate::{MAX_AXES, Result, bail};

/// The largest count or byte span that JavaScript can hold exactly.
pub const MAX_SAFE_INTEGER: usize = (1 << 53) - 1;

/// Where the elements of an array lie, relative to element zero. Strides count bytes.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<'a> {
    pub shape: &'a [usize],
    pub strides: &'a [isize],
    pub itemsize: usize,
}

/// The bytes that an array addresses: `below` of them lie under element zero, of `size` in all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub below: usize,
    pub size: usize,
}

impl Geometry<'_> {
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The number of elements. Exact once [`Self::span`] has succeeded.
    pub fn volume(&self) -> usize {
        self.shape.iter().fold(1, |volume, &extent| volume.saturating_mul(extent))
    }

    /// The strides that place elements: those of axes longer than 1, in an array that has any.
    pub fn used_strides(&self) -> impl Iterator<Item = isize> {
        let empty = self.is_empty();
        let axes = self.shape.iter().zip(self.strides);
        axes.filter(move |&(&extent, _)| extent > 1 && !empty).map(|(_, &stride)| stride)
    }

    /// Whether every stride in use is a whole number of elements, as DLPack needs.
    pub fn has_element_strides(&self) -> bool {
        self.used_strides().all(|stride| stride.unsigned_abs().is_multiple_of(self.itemsize))
    }

    /// Validates the geometry and measures it. The invariants:
    ///
    /// 1. There is one stride for each of at most [`MAX_AXES`] axes, and the itemsize is positive.
    /// 2. The itemsize times the nonzero extents is at most [`MAX_SAFE_INTEGER`].
    /// 3. So is the distance from the lowest byte to the highest.
    pub fn span(&self) -> Result<Span> {
        let Self { shape, strides, itemsize } = *self;
        // 1
        if shape.len() != strides.len() || shape.len() > MAX_AXES || itemsize == 0 {
            bail!(Layout, "{self:?} needs one stride an axis, at most 64 axes and an itemsize");
        }
        let (mut bytes, mut below, mut size, mut empty) = (itemsize, 0_usize, itemsize, false);
        for (&extent, &stride) in shape.iter().zip(strides) {
            empty |= extent == 0;
            bytes = bytes.saturating_mul(extent.max(1));
            let reach = stride.unsigned_abs().saturating_mul(extent.saturating_sub(1));
            size = size.saturating_add(reach);
            if stride < 0 {
                below = below.saturating_add(reach);
            }
        }
        // 2, 3
        if bytes > MAX_SAFE_INTEGER || (!empty && size > MAX_SAFE_INTEGER) {
            bail!(
                Overflow,
                "shape {shape:?} with byte strides {strides:?} and itemsize {itemsize} covers \
                 more than 2^53 bytes"
            );
        }
        Ok(if empty { Span { below: 0, size: 0 } } else { Span { below, size } })
    }

    /// Checks that, with element zero at byte `offset`, every element lies within `size` bytes.
    pub fn check_within(&self, offset: isize, size: usize) -> Result<()> {
        let span = self.span()?;
        let start = offset as i128 - span.below as i128;
        let end = start + span.size as i128;
        if span.size != 0 && (start < 0 || end > size as i128) {
            bail!(
                Bounds,
                "shape {:?} with byte strides {:?} addresses bytes {start} to {end}, outside a \
                 buffer of {size} bytes",
                self.shape,
                self.strides
            );
        }
        Ok(())
    }
}

/// Writes the byte strides of a C-contiguous array. They saturate, which [`Geometry::span`] refuses.
pub fn dense_strides(shape: &[usize], itemsize: usize, strides: &mut [isize]) {
    let mut step = itemsize;
    for (stride, &extent) in strides.iter_mut().zip(shape).rev() {
        *stride = isize::try_from(step).unwrap_or(isize::MAX);
        step = step.saturating_mul(extent.max(1));
    }
}
