//! The blocks that are transposed in registers.

#![allow(
    unsafe_op_in_unsafe_fn,
    reason = "each load is within a row of the sweep, and each store within a column"
)]

use super::sweep::{Corner, Loop, Sweep};
use crate::kernels::casts::{self, Change, Saturated, Unchanged};
use crate::kernels::cursor::Cursor;
use crate::kernels::items::ends;
use crate::lanes::{CACHE_LINE, LANE, Lane, Lanes, load_part, transpose};

/// The longest item that [`Block::Items`] takes.
pub const LONGEST_ITEM: usize = 256;

/// The rows of a block of [`Block::Items`].
const ITEM_ROWS: usize = 4;

const PADDED_COLUMNS: usize = 4;

/// A cast that a transpose can make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cast {
    F32ToF16,
    F32ToBf16,
    F32ToU8,
    F32ToI8,
    F32ToI16,
    F32ToF64,
    F16ToF32,
    Bf16ToF32,
    U8ToF32,
    I8ToF32,
    I16ToF32,
    F64ToF32,
    /// Of either sign.
    I64ToI32,
}

/// The first three take items of 1, 2, 4 or 8 bytes, and a side of at most a lane, or two for a tall
/// block of the larger items.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Block {
    /// Each column is a whole vector.
    Tall { columns: usize },
    /// Each row is a whole vector.
    Flat { rows: usize },
    /// It uses one lane.
    Square { side: usize },
    /// Tall, for items of 3, 5, 6 or 7 bytes, which are padded to 4 or 8 in registers. A row
    /// must have four items more than the block.
    Padded,
    /// Items of over 8 bytes, which move one by one.
    Items,
    /// Tall, with a lane of the smaller items in each row.
    Cast(Cast),
}

/// Runs `$block` for each `Corner`, in a function that is compiled for `$V`.
macro_rules! cover {
    ($V:ty, $sweep:ident, $shape:expr, $sizes:expr, |$corner:ident| $block:expr) => {
        <$V>::enter(
            #[inline(always)]
            || {
                $sweep.cover(
                    $shape,
                    $sizes,
                    #[inline(always)]
                    |$corner: Corner| $block,
                )
            },
        )
    };
}

impl Block {
    /// Its rows and columns, given the size of the smaller items and the lanes of a vector.
    #[inline]
    pub fn shape(self, size: usize, lanes: usize) -> (usize, usize) {
        let lane = LANE >> size.next_power_of_two().ilog2();
        match self {
            Self::Tall { columns } => (lanes * lane, columns),
            Self::Flat { rows } => (rows, lanes * lane),
            Self::Square { side } => (side, side),
            Self::Padded => (lanes * lane, PADDED_COLUMNS),
            Self::Cast(_) => (lanes * lane, lane),
            Self::Items => (ITEM_ROWS, 1),
        }
    }

    #[inline]
    pub fn sweep<V: Lanes>(self, size: usize) -> Loop {
        macro_rules! by_side {
            ($side:expr, $function:ident) => {
                match (size, $side) {
                    (1, 16) => $function!(1, 16, 16),
                    (1, 8) => $function!(1, 16, 8),
                    (1, 4) => $function!(1, 16, 4),
                    (2, 8) => $function!(2, 8, 8),
                    (2, 4) => $function!(2, 8, 4),
                    (4, 4) => $function!(4, 4, 4),
                    (8, 2) => $function!(8, 2, 2),
                    _ => unreachable!("there is no {self:?} of {size}-byte items"),
                }
            };
        }
        macro_rules! tall {
            ($size:tt, $lane:tt, $side:tt) => {
                tall::<V, Unchanged<$size>, $lane, $side>
            };
        }
        macro_rules! flat {
            ($size:tt, $lane:tt, $side:tt) => {
                flat::<V, $size, $side>
            };
        }
        macro_rules! square {
            ($size:tt, $lane:tt, $side:tt) => {
                square::<V, $size, $side>
            };
        }
        match self {
            Self::Tall { columns: 8 } if size == 4 => tall!(4, 4, 8),
            Self::Tall { columns: 4 } if size == 8 => tall!(8, 2, 4),
            Self::Tall { columns } => by_side!(columns, tall),
            Self::Flat { rows } => by_side!(rows, flat),
            Self::Square { side } => by_side!(side, square),
            Self::Padded => match size {
                3 => padded::<V, 3, 4>,
                5 => padded::<V, 5, 2>,
                6 => padded::<V, 6, 2>,
                _ => padded::<V, 7, 2>,
            },
            Self::Items => match size {
                ..16 => items::<V, 8>,
                16 => whole_lanes::<V>,
                17..=32 => items::<V, 16>,
                33..=64 => items::<V, 32>,
                _ => long_items::<V>,
            },
            Self::Cast(cast) => match cast {
                Cast::F32ToF16 => tall::<V, casts::ToHalf, 8, 8>,
                Cast::F32ToBf16 => tall::<V, casts::ToBrain, 8, 8>,
                Cast::F32ToU8 => tall::<V, Saturated<1, false>, 16, 16>,
                Cast::F32ToI8 => tall::<V, Saturated<1, true>, 16, 16>,
                Cast::F32ToI16 => tall::<V, Saturated<2, true>, 8, 8>,
                Cast::F32ToF64 => tall::<V, casts::ToDouble, 4, 4>,
                Cast::F16ToF32 => tall::<V, casts::FromHalf, 8, 8>,
                Cast::Bf16ToF32 => tall::<V, casts::FromBrain, 8, 8>,
                Cast::U8ToF32 => tall::<V, casts::FromUnsignedByte, 16, 16>,
                Cast::I8ToF32 => tall::<V, casts::FromSignedByte, 16, 16>,
                Cast::I16ToF32 => tall::<V, casts::FromShort, 8, 8>,
                Cast::F64ToF32 => tall::<V, casts::FromDouble, 4, 4>,
                Cast::I64ToI32 => tall::<V, casts::FromLong, 4, 4>,
            },
        }
    }
}

/// `N` items make a lane. Each lane takes `N` rows, of which `COLUMNS` items count.
unsafe fn tall<V: Lanes, C: Change, const N: usize, const COLUMNS: usize>(sweep: &Sweep) {
    cover!(V, sweep, (V::LANES * N, COLUMNS), (C::DST, C::SRC), |corner| {
        let left = transposed::<V, C, N>(corner, 0, COLUMNS);
        let right = if COLUMNS > N { transposed::<V, C, N>(corner, N, N) } else { left };
        corner.each_column(
            0,
            COLUMNS,
            #[inline(always)]
            |column, dst| C::store(if column < N { left[column] } else { right[column - N] }, dst),
        );
    })
}

/// Up to `N` of a tall block's columns, from `first`.
#[inline(always)]
unsafe fn transposed<V: Lanes, C: Change, const N: usize>(
    corner: Corner,
    first: usize,
    count: usize,
) -> [V; N] {
    let mut vectors = [V::zero(); N];
    for (row, vector) in vectors.iter_mut().enumerate() {
        let address = |lane: usize| corner.src(lane * N + row).add(first * C::SRC);
        *vector = match count >= N {
            true => C::load(address),
            false => V::from_lanes(|lane| load_part(address(lane), count * C::SRC)),
        };
    }
    transpose(vectors, C::SIZE)
}

unsafe fn flat<V: Lanes, const SIZE: usize, const ROWS: usize>(sweep: &Sweep) {
    cover!(V, sweep, (ROWS, V::WIDTH / SIZE), (SIZE, SIZE), |corner| {
        let mut vectors = [V::zero(); ROWS];
        for (row, vector) in vectors.iter_mut().enumerate() {
            *vector = V::load(corner.src(row));
        }
        vectors = transpose(vectors, SIZE);
        for lane in 0..V::LANES {
            corner.each_column(lane * LANE / SIZE, LANE / SIZE, |column, dst| {
                store_column(dst, &vectors, lane, column, SIZE)
            });
        }
    })
}

unsafe fn square<V: Lanes, const SIZE: usize, const SIDE: usize>(sweep: &Sweep) {
    cover!(V, sweep, (SIDE, SIDE), (SIZE, SIZE), |corner| {
        let mut vectors = [V::zero(); SIDE];
        for (row, vector) in vectors.iter_mut().enumerate() {
            let lane = load_part(corner.src(row), SIDE * SIZE);
            *vector = V::from_lanes(|_| lane);
        }
        vectors = transpose(vectors, SIZE);
        corner.each_column(0, SIDE, |column, dst| store_column(dst, &vectors, 0, column, SIZE));
    })
}

/// Stores one of the columns that lie end to end in a lane of `ROWS` transposed vectors.
#[inline(always)]
unsafe fn store_column<V: Lanes, const ROWS: usize>(
    to: *mut u8,
    vectors: &[V; ROWS],
    lane: usize,
    column: usize,
    size: usize,
) {
    let (length, first) = (ROWS * size, column * ROWS * size);
    let bytes = vectors[first / LANE].lane(lane);
    to.copy_from_nonoverlapping((&raw const bytes).cast::<u8>().add(first % LANE), length);
}

/// `N` items of `SIZE` bytes make a lane once they are padded. Loads are a whole lane, and so run up to
/// two items past their own, or before them at the end of a row. Each lane's store covers the excess
/// of the one before, and the last lane is stored as two words that overlap.
unsafe fn padded<V: Lanes, const SIZE: usize, const N: usize>(sweep: &Sweep) {
    let masks = &const { padding_masks(SIZE, N) };
    let (length, ahead) = (SIZE * N, sweep.readable.saturating_sub(PADDED_COLUMNS + 1));
    cover!(V, sweep, (V::LANES * N, PADDED_COLUMNS), (SIZE, SIZE), |corner| {
        let mut vectors = [V::zero(); PADDED_COLUMNS];
        macro_rules! load {
            ($pad:expr, $back:expr) => {
                for (index, part) in vectors.as_chunks_mut::<N>().0.iter_mut().enumerate() {
                    for (row, vector) in part.iter_mut().enumerate() {
                        let address =
                            |lane: usize| corner.src(lane * N + row).add(index * length).sub($back);
                        *vector = V::load_lanes(address).shuffle(V::load_lanes(|_| $pad.as_ptr()));
                    }
                    *part = transpose(*part, LANE / N);
                }
            };
        }
        if corner.column < ahead {
            load!(masks[0], 0)
        } else {
            load!(masks[1], LANE - length)
        }
        let trim = V::load_lanes(|lane| masks[2 + usize::from(lane + 1 == V::LANES)].as_ptr());
        corner.each_column(
            0,
            PADDED_COLUMNS,
            #[inline(always)]
            |column, dst| {
                let (vector, last) = (vectors[column].shuffle(trim), V::LANES - 1);
                for lane in 0..last {
                    dst.add(lane * length).cast::<Lane>().write_unaligned(vector.lane(lane));
                }
                let words: [u64; 2] = std::mem::transmute(vector.lane(last));
                dst.add(last * length).cast::<u64>().write_unaligned(words[0]);
                dst.add(last * length + length - 8).cast::<u64>().write_unaligned(words[1]);
            },
        );
    })
}

/// The shuffles that pad the items at the start of a lane, and at its end; that trim them; and that
/// trim them to a first and a last word.
const fn padding_masks(size: usize, count: usize) -> [[u8; LANE]; 4] {
    let (mut masks, length, mut narrow) = ([[0; LANE]; 4], size * count, 0);
    while narrow < length {
        let wide = narrow / size * (LANE / count) + narrow % size;
        masks[0][wide] = narrow as u8;
        masks[1][wide] = (narrow + LANE - length) as u8;
        masks[2][narrow] = wide as u8;
        if narrow < 8 {
            masks[3][narrow] = wide as u8;
        }
        if narrow + 8 >= length {
            masks[3][narrow + LANE - length] = wide as u8;
        }
        narrow += 1;
    }
    masks
}

#[inline(always)]
unsafe fn each_item<V: Lanes>(sweep: &Sweep, size: usize, item: impl Fn(Cursor)) {
    cover!(V, sweep, (ITEM_ROWS, 1), (size, size), |corner| {
        corner.each_column(
            0,
            1,
            #[inline(always)]
            |_, dst| {
                for row in 0..ITEM_ROWS {
                    item(Cursor { dst: dst.add(row.wrapping_mul(size)), src: corner.src(row) });
                }
            },
        )
    })
}

unsafe fn items<V: Lanes, const HALF: usize>(sweep: &Sweep) {
    let size = sweep.size;
    each_item::<V>(sweep, size, |at| ends::<HALF>(at, size))
}

unsafe fn whole_lanes<V: Lanes>(sweep: &Sweep) {
    each_item::<V>(sweep, LANE, |at| at.dst.copy_from_nonoverlapping(at.src, LANE))
}

unsafe fn long_items<V: Lanes>(sweep: &Sweep) {
    let (size, last) = (sweep.size, sweep.size - CACHE_LINE);
    each_item::<V>(
        sweep,
        size,
        #[inline(always)]
        |at| {
            for byte in (0..LONGEST_ITEM - CACHE_LINE).step_by(CACHE_LINE) {
                if byte < last {
                    V::copy_line(at.dst.add(byte), at.src.add(byte));
                }
            }
            V::copy_line(at.dst.add(last), at.src.add(last));
        },
    )
}
