//! Puts the items of a tile in another order.

mod axis;
mod gather;
mod pixels;
mod shuffle;
mod spread;
mod transpose;

use axis::{Axis, Cursor};
use shuffle::Shuffle;

enum Kernel {
    /// The source is dense along the axis at this index.
    Transpose(usize),
    /// The channels are along the axis at this index.
    ToPlanes(usize),
    FromPlanes,
    Shuffle(Shuffle),
    Gather,
}

fn kernel_for(axes: &[Axis], size: usize) -> Kernel {
    transpose::axis_across(axes, size)
        .map(Kernel::Transpose)
        .or_else(|| pixels::channel_axis(axes, size).map(Kernel::ToPlanes))
        .or_else(|| pixels::has_planes(axes, size).then_some(Kernel::FromPlanes))
        .or_else(|| Shuffle::new(axes, size).map(Kernel::Shuffle))
        .unwrap_or(Kernel::Gather)
}

/// Copies items of `size` bytes to a destination that is dense, with the first axis fastest.
///
/// # Safety
/// The crate's rules hold, and `axes` has `ndim` entries, which this may change.
#[unsafe(no_mangle)]
unsafe extern "C" fn rearrange(
    to: *mut u8,
    from: *const u8,
    size: usize,
    axes: *mut Axis,
    ndim: usize,
) {
    let at = Cursor { to, from };
    // SAFETY: the caller vouches for the axes, and for the items that they reach.
    unsafe {
        let axes = core::slice::from_raw_parts_mut(axes, ndim);
        match kernel_for(axes, size) {
            Kernel::Transpose(across) => transpose::run(at, axes, across, size),
            Kernel::ToPlanes(channels) => pixels::to_planes(at, axes, channels),
            Kernel::FromPlanes => pixels::from_planes(at, axes),
            Kernel::Shuffle(shuffle) => shuffle.run(at, axes),
            Kernel::Gather => gather::run(at, axes, size),
        }
    }
}
