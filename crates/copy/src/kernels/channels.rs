//! Moves between planes and packed pixels, in loops of a form that compilers vectorise.

use super::cursor::{Cursor, other_axes};
use crate::plan::{Axis, Plan};

/// Copies a number of pixels, given the stride between planes.
pub type Loop = unsafe fn(Cursor, usize, isize);

macro_rules! choose {
    ($function:ident, $size:expr, $channels:expr) => {
        choose!($function, $size, $channels, 1 u8, 2 u16, 4 u32)
    };
    ($function:ident, $size:expr, $channels:expr, $($bytes:literal $item:ty),*) => {
        match ($size, $channels) {
            $(
                ($bytes, 2) => $function::<$item, 2> as Loop,
                ($bytes, 3) => $function::<$item, 3>,
                ($bytes, 4) => $function::<$item, 4>,
            )*
            _ => unreachable!("the plan does not suit this kernel"),
        }
    };
}

/// Whether the pixels of a plan of kind `Interleave` ascend.
pub fn interleaves(plan: &Plan) -> bool {
    plan.axes[1].src > 0
}

/// Whether the pixels of a plan of kind `Deinterleave` ascend, and no channel is dropped.
pub fn deinterleaves(plan: &Plan, axis: usize) -> bool {
    plan.axes[0].src == (plan.axes[axis].extent * plan.itemsize) as isize
}

/// For items of 1, 2 or 4 bytes.
pub unsafe fn interleave(plan: &Plan) {
    let run = choose!(pack, plan.itemsize, plan.axes[0].extent);
    // SAFETY: the loop suits the items and the channels.
    unsafe { interleave_with(plan, run) }
}

/// Like [`interleave`], with a loop that suits the plan's items, channels and rows.
#[inline]
pub unsafe fn interleave_with(plan: &Plan, run: Loop) {
    let (channel, pixel, rest) = (plan.axes[0], plan.axes[1], &plan.axes[2..]);
    // SAFETY: the kind makes the planes dense and the pixels packed.
    Cursor::start(plan).each(rest, &mut |at| unsafe { run(at, pixel.extent, channel.src) });
}

/// For items of 1, 2 or 4 bytes.
pub unsafe fn deinterleave(plan: &Plan, axis: usize) {
    let run = choose!(unpack, plan.itemsize, plan.axes[axis].extent);
    // SAFETY: the loop suits the items and the channels.
    unsafe { deinterleave_with(plan, axis, run) }
}

/// Like [`deinterleave`], with a loop that suits the plan's items, channels and rows.
#[inline]
pub unsafe fn deinterleave_with(plan: &Plan, axis: usize, run: Loop) {
    let (pixel, mut channel, mut start) = (plan.axes[0], plan.axes[axis], Cursor::start(plan));
    if channel.src < 0 {
        start = start.along(channel, channel.extent - 1);
        channel = Axis { dst: -channel.dst, src: -channel.src, ..channel };
    }
    let rest = other_axes(plan, |index| index == 0 || index == axis);
    // SAFETY: the kind makes the planes dense, and the pixels are packed.
    start.each(&rest, &mut |at| unsafe { run(at, pixel.extent, channel.dst) });
}

unsafe fn pack<T: Copy, const CHANNELS: usize>(at: Cursor, pixels: usize, plane: isize) {
    let planes: [*const T; CHANNELS] =
        std::array::from_fn(|channel| at.src.wrapping_offset(plane * channel as isize).cast());
    for pixel in 0..pixels {
        // SAFETY: the pixel is one of the plan's.
        unsafe {
            let values = planes.map(|plane| plane.add(pixel).read_unaligned());
            let packed = at.dst.cast::<[T; CHANNELS]>().add(pixel).cast::<T>();
            (0..CHANNELS).for_each(|channel| packed.add(channel).write_unaligned(values[channel]));
        }
    }
}

unsafe fn unpack<T: Copy, const CHANNELS: usize>(at: Cursor, pixels: usize, plane: isize) {
    let planes: [*mut T; CHANNELS] =
        std::array::from_fn(|channel| at.dst.wrapping_offset(plane * channel as isize).cast());
    for pixel in 0..pixels {
        // SAFETY: the pixel is one of the plan's.
        unsafe {
            let packed = at.src.cast::<[T; CHANNELS]>().add(pixel).cast::<T>();
            let values: [T; CHANNELS] =
                std::array::from_fn(|channel| packed.add(channel).read_unaligned());
            (0..CHANNELS)
                .for_each(|channel| planes[channel].add(pixel).write_unaligned(values[channel]));
        }
    }
}
