//! What a caller asks to have resized.

use std::ops::Range;

use strided_core::Result;

use crate::convert::{Affine, Scalar, convert};
use crate::cpu::Cpu;
use crate::execute;
use crate::job::Job;

/// Rows, columns and channels. Strides count bytes, and the address is that of element zero.
#[derive(Clone, Copy, Debug)]
pub struct Picture {
    pub address: usize,
    pub shape: [usize; 3],
    pub strides: [isize; 3],
}

impl Picture {
    /// Bytes whose pixels are dense, and whose rows are `pitch` apart.
    pub(super) fn pitched(address: usize, shape: [usize; 3], pitch: usize) -> Self {
        Self { address, shape, strides: [pitch as isize, shape[2] as isize, 1] }
    }

    /// The positions `range` of one axis.
    pub fn sliced(mut self, axis: usize, range: Range<usize>) -> Self {
        self.address = self.address.wrapping_add_signed(range.start as isize * self.strides[axis]);
        self.shape[axis] = range.len();
        self
    }

    /// With its rows for columns.
    pub fn transposed(mut self) -> Self {
        self.shape.swap(0, 1);
        self.strides.swap(0, 1);
        self
    }

    /// The address of a row's first element.
    pub(super) fn row(&self, index: usize) -> usize {
        self.address.wrapping_add_signed(index as isize * self.strides[0])
    }

    /// Past the highest byte, where the elements are bytes.
    pub(super) fn end(&self) -> usize {
        let reach = |axis: usize| (self.shape[axis] - 1) * self.strides[axis].max(0) as usize;
        self.address + reach(0) + reach(1) + reach(2) + 1
    }

    /// Copies the bytes of `src`, which has this shape.
    ///
    /// # Safety
    /// As for [`crate::convert`].
    pub(super) unsafe fn write(&self, src: &Self, cast: Option<&Cast>, cpu: &Cpu) -> Result<()> {
        let job = Job {
            shape: &self.shape,
            dst: self.address as *mut u8,
            dst_strides: &self.strides,
            src: src.address as *const u8,
            src_strides: &src.strides,
        };
        // SAFETY: the caller's duties are the same.
        unsafe {
            match cast {
                None => execute::copy(&job, 1, cpu),
                Some(Cast { dst, src, affine }) => convert(&job, *dst, *src, affine.as_ref(), cpu),
            }
        }
    }
}

/// What becomes of the resized bytes.
pub struct Cast<'a> {
    pub dst: Scalar,
    /// A type of one byte.
    pub src: Scalar,
    pub affine: Option<Affine<'a>>,
}

/// How each position along one axis of the result is made.
#[derive(Clone, Copy)]
pub struct Table<'a> {
    /// The first position of the source that each reads. They never decrease.
    pub starts: &'a [u32],
    /// The address of their weights, as `passes.rs` lays them out.
    pub weights: usize,
    /// The weights of each. They are 0 past the end of the source. With none, the start is picked.
    pub taps: usize,
}

impl Table<'_> {
    pub(super) fn weights_of(&self, position: usize) -> *const i16 {
        (self.weights as *const i16).wrapping_add(2 * self.taps * position)
    }

    /// Whether it makes `extent` positions from `source` of them, with a multiple of `unit` taps.
    fn fits(&self, extent: usize, source: usize, unit: usize) -> bool {
        self.starts.len() == extent
            && self.starts.is_sorted()
            && self.starts.last().is_some_and(|&last| (last as usize) < source)
            && self.taps.is_multiple_of(unit)
    }
}

/// A part of the result, and the picture that it is made from.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub dst: Picture,
    pub src: Picture,
    /// Those of the rows and of the columns. With none, the picture is copied.
    pub tables: Option<[Table<'a>; 2]>,
    /// Whether the pass down comes before the pass across. Each rounds, so the order shows.
    pub is_down_first: bool,
}

impl Piece<'_> {
    /// Whether the kernels would keep within its two sides.
    pub fn is_sound(&self) -> bool {
        let (to, from) = (self.dst.shape, self.src.shape);
        let fits = |[rows, columns]: [Table; 2]| {
            rows.fits(to[0], from[0], 2)
                && columns.fits(to[1], from[1], if from[2] == 1 { 8 } else { 2 })
                && (rows.taps == 0) == (columns.taps == 0)
        };
        to[2] == from[2] && (1..=4).contains(&to[2]) && self.tables.map_or(to == from, fits)
    }
}
