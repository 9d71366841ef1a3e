//! Regions, as the picture kernels take them.

use strided_copy::picture::Picture;
use strided_core::{Result, Space, bail};
use strided_cuda::Ordering;

use crate::Region;
use crate::transfer::duplicate;

/// Refuses a region that the CPU cannot reach, that is empty, or that has other axes than `ndim`.
pub fn check(region: &Region, ndim: usize) -> Result<()> {
    if let Space::Device(_) = region.space {
        bail!(Device, "pictures are converted on the CPU; copy this one to host memory first");
    }
    if region.shape.len() != ndim || region.geometry().is_empty() {
        bail!(Layout, "shape {:?} is empty, or does not have {ndim} axes", region.shape);
    }
    Ok(())
}

/// The same for bytes that are read.
pub fn check_source(region: &Region, ndim: usize) -> Result<()> {
    if region.itemsize != 1 {
        bail!(Dtype, "a picture has bytes, and not {}-byte items", region.itemsize);
    }
    check(region, ndim)
}

/// Waits until the CPU may touch a region.
pub fn wait_for(region: &Region) -> Result<()> {
    match region.space {
        Space::Host => Ok(()),
        _ => strided_cuda::wait_on_host([&**region.allocation()], &Ordering::Own),
    }
}

/// Readies `src` to be read while `dst` is written. If they may meet, a copy takes its place.
pub fn keep_apart(src: &mut Region, dst: &Region) -> Result<()> {
    if dst.may_overlap(src)? {
        *src = duplicate(src, Space::Host, &Ordering::Own)?;
    }
    wait_for(src)
}

/// The last three axes, at the start of any others.
pub fn picture_of(region: &Region) -> Picture {
    let first = region.shape.len() - 3;
    Picture {
        address: region.address,
        shape: std::array::from_fn(|axis| region.shape[first + axis]),
        strides: std::array::from_fn(|axis| region.strides[first + axis]),
    }
}
