//! An array's elements in memory, checked against the size of that memory.

use std::sync::Arc;

use smallvec::SmallVec;
use strided_core::{Allocation, Geometry, Result, Space};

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

    /// The bytes in a dense copy.
    pub fn dense_size(&self) -> usize {
        self.geometry().volume() * self.itemsize
    }

    /// # Panics
    /// If the memory is borrowed.
    pub fn allocation(&self) -> &Arc<Allocation> {
        self.allocation.as_ref().expect("a region that outlasts its call has an allocation")
    }
}
