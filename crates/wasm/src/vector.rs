//! Operations on vectors that engines turn into one instruction.

use core::arch::wasm32::*;

/// A constant that stays in a register. V8 builds one that it can see again at each use.
#[inline(always)]
pub fn held(constant: v128) -> v128 {
    core::hint::black_box(constant)
}

/// The items of `SIZE` bytes from `a` and `b` in turn.
#[inline(always)]
pub fn zip<const SIZE: usize>(a: v128, b: v128) -> [v128; 2] {
    match SIZE {
        1 => [
            i8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b),
            i8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b),
        ],
        2 => [
            i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(a, b),
            i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(a, b),
        ],
        4 => [i32x4_shuffle::<0, 4, 1, 5>(a, b), i32x4_shuffle::<2, 6, 3, 7>(a, b)],
        _ => [i64x2_shuffle::<0, 2>(a, b), i64x2_shuffle::<1, 3>(a, b)],
    }
}

/// Makes two vectors of each. `TO` is twice `FROM`.
#[inline(always)]
pub fn split<const FROM: usize, const TO: usize>(
    from: [v128; FROM],
    halves: impl Fn(v128) -> [v128; 2],
) -> [v128; TO] {
    let pairs = from.map(halves);
    core::array::from_fn(|at| pairs[at / 2][at % 2])
}

/// Makes one vector of each two. `TO` is half of `FROM`.
#[inline(always)]
pub fn join<const FROM: usize, const TO: usize>(
    from: [v128; FROM],
    whole: impl Fn(v128, v128) -> v128,
) -> [v128; TO] {
    core::array::from_fn(|at| whole(from[2 * at], from[2 * at + 1]))
}

/// Zips the first half of the vectors with the second. That moves an item from position `p` to `2 * p`,
/// modulo the last position, so doing it log2(n) times transposes a matrix of n rows.
#[inline(always)]
pub fn riffle<const SIZE: usize, const COUNT: usize>(vectors: [v128; COUNT]) -> [v128; COUNT] {
    core::array::from_fn(|at| zip::<SIZE>(vectors[at / 2], vectors[at / 2 + COUNT / 2])[at % 2])
}
