//! What a kernel may ask of a vector.

use std::mem::transmute_copy;

use super::memory::{CACHE_LINE, Lane};

/// The bytes in a lane.
pub const LANE: usize = 16;

/// A vector of 16-byte lanes, which most instructions treat apart.
///
/// Every function needs a CPU with the instructions, and pointers that are valid for the bytes that
/// it names, at any alignment unless it says otherwise. It is fast only inside [`Self::enter`].
pub trait Lanes: Copy + 'static {
    const WIDTH: usize = size_of::<Self>();
    const LANES: usize = Self::WIDTH / LANE;

    /// Runs `work` in a function that is compiled for these instructions. All that it calls must be inlined.
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output;

    /// Makes a vector of the lane for each number.
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self;

    /// Stores at a multiple of the width, around the caches if the CPU can.
    unsafe fn stream(self, to: *mut u8);

    /// Within each lane, the bytes that `picks` numbers; 0x80 gives zero.
    unsafe fn shuffle(self, picks: Self) -> Self;

    unsafe fn or(self, other: Self) -> Self;

    /// Within each lane, the items of the two by turns: those of the first half, then of the second.
    /// With a `size` of 16, it is their whole lanes that take turns. `size` is a constant.
    unsafe fn interleave(self, other: Self, size: usize) -> (Self, Self);

    /// Truncates float32s to int32s, well enough for [`Self::pack`] to saturate them. NaN gives 0,
    /// or without `signed` any value that is not positive.
    unsafe fn truncate(self, signed: bool) -> Self;

    /// Within each lane, the signed items of this and then of `other`, saturated to half their size.
    /// `size` is that of the results, 1 or 2, and is a constant, as `signed` is.
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self;

    /// Rounds 8 float32s to the nearest float16s.
    unsafe fn narrow_to_halves(from: *const u8) -> Lane;

    /// Stores 8 float16s as float32s.
    unsafe fn widen_halves(to: *mut u8, halves: Lane);

    #[inline(always)]
    unsafe fn zero() -> Self {
        std::mem::zeroed()
    }

    #[inline(always)]
    unsafe fn load(from: *const u8) -> Self {
        from.cast::<Self>().read_unaligned()
    }

    /// Loads each lane from its own address.
    #[inline(always)]
    unsafe fn load_lanes(address: impl Fn(usize) -> *const u8) -> Self {
        Self::from_lanes(
            #[inline(always)]
            |lane| load_part(address(lane), LANE),
        )
    }

    #[inline(always)]
    unsafe fn store(self, to: *mut u8) {
        to.cast::<Self>().write_unaligned(self)
    }

    #[inline(always)]
    unsafe fn lane(self, index: usize) -> Lane {
        (&raw const self).cast::<Lane>().add(index).read()
    }

    /// Stores each lane at its own address, from the first lane on.
    #[inline(always)]
    unsafe fn store_lanes(self, address: impl Fn(usize) -> *mut u8) {
        for index in 0..Self::LANES {
            address(index).cast::<Lane>().write_unaligned(self.lane(index));
        }
    }

    /// Copies a cache line's worth of bytes.
    #[inline(always)]
    unsafe fn copy_line(to: *mut u8, from: *const u8) {
        to.copy_from_nonoverlapping(from, CACHE_LINE)
    }

    /// The same, to the start of a line and around the caches.
    #[inline(always)]
    unsafe fn stream_line(to: *mut u8, from: *const u8) {
        for index in 0..CACHE_LINE / Self::WIDTH {
            Self::load(from.add(index * Self::WIDTH)).stream(to.add(index * Self::WIDTH));
        }
    }
}

/// Takes any 16 bytes for a lane.
#[inline(always)]
pub unsafe fn lane_of<Bytes>(bytes: Bytes) -> Lane {
    transmute_copy(&bytes)
}

/// Loads 4, 8 or 16 bytes to the start of a lane.
#[inline(always)]
pub unsafe fn load_part(from: *const u8, bytes: usize) -> Lane {
    match bytes {
        4 => lane_of([from.cast::<u32>().read_unaligned(), 0, 0, 0]),
        8 => lane_of([from.cast::<u64>().read_unaligned(), 0]),
        _ => from.cast::<Lane>().read_unaligned(),
    }
}
