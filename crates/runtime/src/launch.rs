//! Checks and packs the arguments of a user's kernel, and queues it.

use std::ffi::c_void;

use smallvec::SmallVec;
use strided_core::{Result, Space, bail};
use strided_cuda::program::{Kernel, LaunchShape};
use strided_cuda::{Device, Operation, Ordering};

use crate::Region;

/// How a kernel takes an array.
#[derive(Clone, Copy)]
pub struct ArrayParameter {
    /// As a `strided::View`, and not as a pointer.
    pub is_view: bool,
    pub is_written: bool,
}

#[derive(Default)]
pub struct Arguments {
    words: SmallVec<[u64; 32]>,
    /// Where each argument starts in `words`.
    starts: SmallVec<[usize; 8]>,
    arrays: SmallVec<[Region; 4]>,
    /// The device that has any of the arrays.
    device: Option<i32>,
}

impl Arguments {
    /// Adds a scalar of up to 16 bytes.
    pub fn add_scalar(&mut self, bytes: [u64; 2]) {
        self.starts.push(self.words.len());
        self.words.extend(bytes);
    }

    pub fn add_array(&mut self, array: Region, parameter: ArrayParameter) -> Result<()> {
        let (index, is_empty) = (self.starts.len(), array.geometry().is_empty());
        if !is_empty {
            self.check_space(&array, index)?;
            check_layout(&array, parameter, index)?;
        }
        self.starts.push(self.words.len());
        self.words.push(if is_empty { 0 } else { array.address as u64 });
        if parameter.is_view {
            // As `include/strided/view.h` lays it out. With no axes, it has one unused entry of each.
            let strides =
                array.strides.iter().map(|stride| (stride / array.itemsize as isize) as u64);
            self.words.extend(array.shape.iter().map(|&extent| extent as u64).chain(strides));
            self.words.extend(array.shape.is_empty().then_some([1, 0]).into_iter().flatten());
        }
        self.arrays.extend((!is_empty).then_some(array));
        Ok(())
    }

    fn check_space(&mut self, array: &Region, index: usize) -> Result<()> {
        match (array.space, self.device) {
            (Space::Host, _) => bail!(
                Device,
                "argument {index} is plain host memory, which a GPU cannot reach; copy() it with a \
                 device, pinned or managed memoryResource"
            ),
            (Space::Device(id), Some(other)) if id != other => bail!(
                Device,
                "argument {index} is on device {id}, but an earlier one is on device {other}; copy() \
                 them to one"
            ),
            (Space::Device(id), _) => self.device = Some(id),
            _ => {}
        }
        Ok(())
    }

    /// The arrays' device; else the stream's; else that of managed memory; else the current one.
    fn device(&self, ordering: &Ordering) -> Result<&'static Device> {
        let id = match (self.device, ordering.stream()) {
            (None, Some(stream)) => stream.device_id()?,
            (id, _) => id,
        };
        let managed = || self.arrays.iter().map(Region::space).find(|space| space.is_on_gpu());
        Device::of(id.map(Space::Device).or_else(managed).unwrap_or_default())
    }

    /// Queues `kernel` after the pending work on every array, and holds them until it ends.
    ///
    /// # Safety
    /// The arguments have the count and the sizes of the kernel's parameters.
    pub unsafe fn launch(
        &self,
        kernel: &Kernel,
        shape: &LaunchShape,
        ordering: &Ordering,
    ) -> Result<()> {
        let pointer = |&start: &usize| self.words[start..].as_ptr().cast_mut().cast::<c_void>();
        let mut pointers: SmallVec<[_; 8]> = self.starts.iter().map(pointer).collect();
        let operands = self.arrays.iter().map(|array| &**array.allocation());
        // SAFETY: the caller's promise. What the kernel does with its arrays is the user's to answer for.
        Operation::run(self.device(ordering)?, operands, ordering, false, |operation| unsafe {
            kernel.launch(operation, shape, &mut pointers)
        })
    }
}

fn check_layout(array: &Region, parameter: ArrayParameter, index: usize) -> Result<()> {
    let (geometry, Region { shape, strides, itemsize, .. }) = (array.geometry(), array);
    if parameter.is_written {
        array.allocation().check_writable()?;
    }
    if !parameter.is_view && !array.is_contiguous() {
        bail!(
            Layout,
            "argument {index} has shape {shape:?} and byte strides {strides:?}, but a pointer needs a \
             C-contiguous array; call contiguous() first, or have the kernel take a view"
        );
    }
    // A device faults on a misaligned element, and stays unusable.
    let alignment = 1 << (itemsize | 16).trailing_zeros();
    if !array.address.is_multiple_of(alignment) || !geometry.has_element_strides() {
        bail!(
            Layout,
            "argument {index}, at {:#x} with byte strides {strides:?}, is not aligned to its \
             {itemsize}-byte elements; copy() it first",
            array.address
        );
    }
    Ok(())
}
