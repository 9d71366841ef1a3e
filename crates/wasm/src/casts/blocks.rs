//! The loop of every step. A block is 16 values, and so as many vectors as a value has bytes.

use core::arch::wasm32::v128;

/// The values in a block.
pub const BLOCK: usize = 16;

/// Converts the block at `from`.
///
/// # Safety
/// Both places are valid for a block.
#[inline(always)]
pub unsafe fn convert<const FROM: usize, const TO: usize>(
    to: *mut u8,
    from: *const u8,
    change: impl Fn([v128; FROM]) -> [v128; TO],
) {
    // SAFETY: as the caller says.
    unsafe {
        let block = core::array::from_fn(|at| from.cast::<v128>().add(at).read_unaligned());
        for (at, vector) in change(block).into_iter().enumerate() {
            to.cast::<v128>().add(at).write_unaligned(vector);
        }
    }
}

/// Converts the blocks that hold `count` values.
///
/// # Safety
/// The crate's rules hold.
#[inline(always)]
pub unsafe fn convert_all<const FROM: usize, const TO: usize>(
    to: *mut u8,
    from: *const u8,
    count: usize,
    change: impl Fn([v128; FROM]) -> [v128; TO],
) {
    for block in 0..count.div_ceil(BLOCK) {
        let first = block * BLOCK;
        // SAFETY: the block starts at a value, and ends within the spare bytes.
        unsafe { convert(to.add(first * TO), from.add(first * FROM), &change) }
    }
}

/// Exports steps. Each has the sizes of its two types, and an expression for the function that
/// converts a block. One that gives integers may name a flag, which is set to round to nearest.
macro_rules! steps {
    ($($name:ident($($rounds:ident)?): $from:literal to $to:literal = $change:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(to: *mut u8, from: *const u8, count: usize $(, $rounds: bool)?) {
            let change = $change;
            // SAFETY: the caller keeps to the crate's rules.
            unsafe { super::blocks::convert_all::<$from, $to>(to, from, count, change) }
        }
    )*};
}

pub(super) use steps;
