//! The casts that are made in registers. A cast that narrows does so as it loads, and one that widens
//! as it stores, so a transpose between the two shuffles the smaller items.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each body is the instructions that its caller vouches for"
)]

use std::array::from_fn;

use super::cursor::Cursor;
use crate::lanes::{LANE, Lanes, lane_of};
use crate::minifloat::{bf16_to_f32, f32_to_bf16};

/// What happens to items between the source and the destination.
pub trait Change {
    const DST: usize;
    const SRC: usize;
    /// The size of an item in a register.
    const SIZE: usize = if Self::DST < Self::SRC { Self::DST } else { Self::SRC };

    /// Fills each lane with the items at its own address.
    #[inline(always)]
    unsafe fn load<V: Lanes>(address: impl Fn(usize) -> *const u8) -> V {
        V::load_lanes(address)
    }

    #[inline(always)]
    unsafe fn store<V: Lanes>(vector: V, to: *mut u8) {
        vector.store(to)
    }
}

pub struct Unchanged<const SIZE: usize>;

impl<const SIZE: usize> Change for Unchanged<SIZE> {
    const DST: usize = SIZE;
    const SRC: usize = SIZE;
}

/// From float32 to an integer of 1 or 2 bytes.
pub struct Saturated<const SIZE: usize, const SIGNED: bool>;

impl<const SIZE: usize, const SIGNED: bool> Change for Saturated<SIZE, SIGNED> {
    const DST: usize = SIZE;
    const SRC: usize = 4;

    #[inline(always)]
    unsafe fn load<V: Lanes>(address: impl Fn(usize) -> *const u8) -> V {
        let shorts = Self::shorts::<V>(&address, 0);
        if SIZE == 2 { shorts } else { shorts.pack(Self::shorts(&address, 2 * LANE), 1, SIGNED) }
    }
}

impl<const SIZE: usize, const SIGNED: bool> Saturated<SIZE, SIGNED> {
    #[inline(always)]
    unsafe fn shorts<V: Lanes>(address: &impl Fn(usize) -> *const u8, byte: usize) -> V {
        let low = V::load_lanes(|lane| address(lane).add(byte)).truncate(SIGNED);
        let high = V::load_lanes(|lane| address(lane).add(byte + LANE)).truncate(SIGNED);
        low.pack(high, 2, SIGNED || SIZE == 1)
    }
}

pub struct ToBrain;

impl Change for ToBrain {
    const DST: usize = 2;
    const SRC: usize = 4;

    #[inline(always)]
    unsafe fn load<V: Lanes>(address: impl Fn(usize) -> *const u8) -> V {
        let mut vectors = [V::load_lanes(&address), V::load_lanes(|lane| address(lane).add(LANE))];
        let words =
            std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast::<u32>(), V::WIDTH / 2);
        for word in words {
            *word = f32_to_bf16(f32::from_bits(*word)).into();
        }
        vectors[0].pack(vectors[1], 2, false)
    }
}

pub struct ToHalf;

impl Change for ToHalf {
    const DST: usize = 2;
    const SRC: usize = 4;

    #[inline(always)]
    unsafe fn load<V: Lanes>(address: impl Fn(usize) -> *const u8) -> V {
        V::from_lanes(
            #[inline(always)]
            |lane| V::narrow_to_halves(address(lane)),
        )
    }
}

pub struct FromHalf;

impl Change for FromHalf {
    const DST: usize = 4;
    const SRC: usize = 2;

    #[inline(always)]
    unsafe fn store<V: Lanes>(vector: V, to: *mut u8) {
        for index in 0..V::LANES {
            V::widen_halves(to.add(index * 2 * LANE), vector.lane(index));
        }
    }
}

/// A change that the compiler vectorises from what it does to one value.
macro_rules! change {
    ($name:ident: $from:ty => $to:ty, $($method:tt)*) => {
        pub struct $name;

        impl Change for $name {
            const DST: usize = size_of::<$to>();
            const SRC: usize = size_of::<$from>();
            $($method)*
        }
    };
}

macro_rules! narrowing {
    ($name:ident: $from:ty => $to:ty, $change:expr) => {
        change! { $name: $from => $to,
            #[inline(always)]
            unsafe fn load<V: Lanes>(address: impl Fn(usize) -> *const u8) -> V {
                const COUNT: usize = LANE / size_of::<$to>();
                V::from_lanes(
                    #[inline(always)]
                    |lane| {
                        let values = address(lane).cast::<[$from; COUNT]>().read_unaligned();
                        let mut results = [0 as $to; COUNT];
                        for index in 0..COUNT {
                            results[index] = $change(values[index]);
                        }
                        lane_of(results)
                    },
                )
            }
        }
    };
}

macro_rules! widening {
    ($name:ident: $from:ty => $to:ty, $change:expr) => {
        change! { $name: $from => $to,
            #[inline(always)]
            unsafe fn store<V: Lanes>(vector: V, to: *mut u8) {
                const COUNT: usize = LANE / size_of::<$from>();
                for index in 0..V::LANES {
                    let values: [$from; COUNT] = std::mem::transmute(vector.lane(index));
                    let results: [$to; COUNT] = from_fn(|index| $change(values[index]));
                    to.cast::<[$to; COUNT]>().add(index).write_unaligned(results);
                }
            }
        }
    };
}

narrowing!(FromDouble: f64 => f32, |value| value as f32);
narrowing!(FromLong: u64 => u32, |value| value as u32);
widening!(FromBrain: u16 => f32, bf16_to_f32);
widening!(FromUnsignedByte: u8 => f32, f32::from);
widening!(FromSignedByte: i8 => f32, f32::from);
widening!(FromShort: i16 => f32, f32::from);
widening!(ToDouble: f32 => f64, f64::from);

/// Converts a dense run of `count` values.
#[inline(always)]
pub unsafe fn run<V: Lanes, C: Change>(at: Cursor, count: usize) {
    let (per_lane, step) = (LANE / C::SIZE, V::WIDTH / C::SIZE);
    if count < step {
        // No item is more than 4 times its size in a register, nor a vector over 64 bytes.
        let (mut values, mut results) = ([0_u8; 256], [0_u8; 256]);
        at.src.copy_to_nonoverlapping(values.as_mut_ptr(), count * C::SRC);
        let vector = C::load::<V>(|lane| values.as_ptr().add(lane * per_lane * C::SRC));
        C::store(vector, results.as_mut_ptr());
        return at.dst.copy_from_nonoverlapping(results.as_ptr(), count * C::DST);
    }
    macro_rules! convert {
        ($first:expr) => {{
            let src = at.src.add($first.wrapping_mul(C::SRC));
            let vector = C::load::<V>(|lane| src.add(lane * per_lane * C::SRC));
            C::store(vector, at.dst.add($first.wrapping_mul(C::DST)));
        }};
    }
    for index in 0..count / step {
        convert!(index.wrapping_mul(step));
    }
    // The last vector steps back to fit.
    if !count.is_multiple_of(step) {
        convert!(count - step);
    }
}
