//! What a kernel may ask of a vector's bytes and integers. `crates/wasm_image` compiles this file too.

use core::mem::transmute_copy;

use super::memory::Lane;

/// The bytes in a lane.
pub const LANE: usize = 16;

/// A vector of 16-byte lanes, which most instructions treat apart.
///
/// Every function needs a CPU with the instructions, and pointers that are valid for the bytes that
/// it names, at any alignment unless it says otherwise. It is fast only inside [`Self::enter`].
pub trait Vector: Copy + 'static {
    const WIDTH: usize = size_of::<Self>();
    const LANES: usize = Self::WIDTH / LANE;

    /// Runs `work` in a function that is compiled for these instructions. All that it calls must be inlined.
    unsafe fn enter<Output>(work: impl FnOnce() -> Output) -> Output;

    /// Makes a vector of the lane for each number.
    unsafe fn from_lanes(lane: impl Fn(usize) -> Lane) -> Self;

    /// Within each lane, the bytes that `picks` numbers; 0x80 gives zero.
    unsafe fn shuffle(self, picks: Self) -> Self;

    unsafe fn or(self, other: Self) -> Self;

    /// Within each lane, the items of the two by turns: those of the first half, then of the second.
    /// With a `size` of 16, it is their whole lanes that take turns. `size` is a constant.
    unsafe fn interleave(self, other: Self, size: usize) -> (Self, Self);

    /// Within each lane, the signed items of this and then of `other`, saturated to half their size.
    /// `size` is that of the results, 1 or 2, and is a constant, as `signed` is.
    unsafe fn pack(self, other: Self, size: usize, signed: bool) -> Self;

    /// Adds items of 2 or 4 bytes, and wraps. `size` is a constant, here and in the shifts.
    unsafe fn add(self, other: Self, size: usize) -> Self;

    /// Shifts int32s to the left.
    unsafe fn shift_left(self, bits: i32) -> Self;

    /// Shifts signed items of 2 or 4 bytes to the right.
    unsafe fn shift_right(self, bits: i32, size: usize) -> Self;

    /// The greater of each two unsigned bytes.
    unsafe fn max(self, other: Self) -> Self;

    /// Multiplies int16s, and adds each two neighbouring products into an int32.
    unsafe fn dot(self, other: Self) -> Self;

    /// Multiplies int16s and divides by 2^15, rounding halves up. `other` has no -2^15.
    unsafe fn multiply_fractions(self, other: Self) -> Self;

    /// The same 16 bytes in each lane.
    #[inline(always)]
    unsafe fn repeat<Bytes>(bytes: Bytes) -> Self {
        let lane = lane_of(bytes);
        Self::from_lanes(
            #[inline(always)]
            |_| lane,
        )
    }

    /// The same, for a constant that a loop uses.
    #[inline(always)]
    unsafe fn constant<Bytes>(bytes: Bytes) -> Self {
        Self::repeat(bytes)
    }

    #[inline(always)]
    unsafe fn zero() -> Self {
        core::mem::zeroed()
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
