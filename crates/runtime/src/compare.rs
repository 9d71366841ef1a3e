//! Compares two arrays on the GPU that has them.

use strided_copy::Scalar;
use strided_core::{Result, Space, bail};
use strided_cuda::Device;

use crate::Region;

/// Whether the values are equal, with NaN equal to NaN; `None` unless one GPU has both arrays.
pub fn is_equal_on_gpu(a: &Region, b: &Region, scalar: Scalar) -> Result<Option<bool>> {
    if a.shape != b.shape || [a.itemsize, b.itemsize] != [scalar.itemsize(); 2] {
        bail!(Layout, "cannot compare arrays of different shapes or dtypes");
    }
    if !(a.space.is_on_gpu() && b.space.is_on_gpu()) || a.geometry().is_empty() {
        return Ok(None);
    }
    let device = Device::of(if let Space::Device(_) = a.space { a.space } else { b.space })?;
    // SAFETY: both regions lie within live memory, which the device can reach.
    let compare =
        || unsafe { strided_cuda::batch::is_equal(device, &a.shape, [a.side(), b.side()], scalar) };
    b.is_reached_by(device).then(compare).transpose()
}
