//! An array's elements in memory, checked against the size of that memory.

use std::ops::Range;
use std::sync::Arc;

use smallvec::SmallVec;
use strided_core::{Allocation, Geometry, Result, Space, dense_strides};
use strided_cuda::{Device, Side};

pub type Axes<T> = SmallVec<[T; 8]>;

/// What a region lies in.
pub enum Memory {
    Allocation(Arc<Allocation>),
    /// Writable host memory that the region does not keep alive.
    Borrowed {
        address: usize,
        size: usize,
    },
}

#[derive(Clone, Default)]
pub struct Region {
    /// `None` for [`Memory::Borrowed`].
    pub(crate) allocation: Option<Arc<Allocation>>,
    pub(crate) space: Space,
    /// The address of element zero.
    pub(crate) address: usize,
    pub(crate) shape: Axes<usize>,
    pub(crate) strides: Axes<isize>,
    pub(crate) itemsize: usize,
}

impl Region {
    /// A region whose element zero is at byte `offset`, with an extent and a byte stride an axis.
    pub fn new(
        allocation: Arc<Allocation>,
        offset: isize,
        itemsize: usize,
        axes: impl IntoIterator<Item = (usize, isize)>,
    ) -> Result<Self> {
        let (mut region, axes) = (Self::default(), axes.into_iter().map(Ok));
        // SAFETY: nothing is borrowed, and a failure drops the region.
        unsafe { region.set(Memory::Allocation(allocation), offset, itemsize, axes) }?;
        Ok(region)
    }

    /// A C-contiguous region, over what `allocate` gives for its size.
    pub(crate) fn dense(
        shape: &[usize],
        itemsize: usize,
        allocate: impl FnOnce(usize) -> Result<Arc<Allocation>>,
    ) -> Result<Self> {
        let mut strides = Axes::from_elem(0, shape.len());
        dense_strides(shape, itemsize, &mut strides);
        let size = Geometry { shape, strides: &strides, itemsize }.span()?.size;
        Self::new(allocate(size)?, 0, itemsize, shape.iter().copied().zip(strides))
    }

    /// Like [`Self::new`], into a default region, which spares a small copy the cost of moving it.
    ///
    /// # Safety
    /// 1. Borrowed memory stays valid for as long as the region is used.
    /// 2. After a failure, the region is not used.
    #[inline]
    pub unsafe fn set(
        &mut self,
        memory: Memory,
        offset: isize,
        itemsize: usize,
        axes: impl Iterator<Item = Result<(usize, isize)>>,
    ) -> Result<()> {
        self.itemsize = itemsize;
        for axis in axes {
            let (extent, stride) = axis?;
            self.shape.push(extent);
            self.strides.push(stride);
        }
        let (base, size) = match memory {
            Memory::Borrowed { address, size } => (address, size),
            Memory::Allocation(allocation) => {
                let allocation = self.allocation.insert(allocation);
                self.space = match allocation.known_space() {
                    Some(space) => space,
                    None => strided_cuda::space_of(allocation)?,
                };
                (allocation.address(), allocation.size())
            }
        };
        self.geometry().check_within(offset, size)?;
        self.address = base.wrapping_add_signed(offset);
        Ok(())
    }

    #[inline]
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry { shape: &self.shape, strides: &self.strides, itemsize: self.itemsize }
    }

    #[inline]
    pub fn space(&self) -> Space {
        self.space
    }

    pub(crate) fn side(&self) -> Side<'_> {
        Side { allocation: self.allocation.as_ref(), address: self.address, strides: &self.strides }
    }

    /// Whether it is that device's own memory, or managed memory.
    pub(crate) fn is_reached_by(&self, device: &Device) -> bool {
        self.space == Space::Device(device.id()) || matches!(self.space, Space::Managed(_))
    }

    /// The bytes in a dense copy.
    pub fn dense_size(&self) -> usize {
        self.geometry().volume() * self.itemsize
    }

    /// The positions `range` of one axis, which the caller has checked.
    pub(crate) fn sliced(&self, axis: usize, range: Range<usize>) -> Self {
        let mut part = self.clone();
        part.address = self.address.wrapping_add_signed(range.start as isize * self.strides[axis]);
        part.shape[axis] = range.len();
        part
    }

    #[inline]
    pub(crate) fn is_contiguous(&self) -> bool {
        let mut step = self.itemsize;
        self.shape.iter().zip(&self.strides).rev().all(|(&extent, &stride)| {
            let is_next = extent == 1 || stride == step as isize;
            step *= extent;
            is_next
        })
    }

    /// The addresses from the lowest byte to the highest.
    pub(crate) fn addresses(&self) -> Result<Range<usize>> {
        let span = self.geometry().span()?;
        Ok(if span.size == 0 {
            0..0
        } else {
            self.address - span.below..self.address - span.below + span.size
        })
    }

    /// Whether their addresses meet.
    pub(crate) fn may_overlap(&self, other: &Self) -> Result<bool> {
        let (a, b) = (self.addresses()?, other.addresses()?);
        Ok(a.start < b.end && b.start < a.end)
    }

    /// # Panics
    /// If the memory is borrowed.
    pub fn allocation(&self) -> &Arc<Allocation> {
        self.allocation.as_ref().expect("a region that outlasts its call has an allocation")
    }
}
