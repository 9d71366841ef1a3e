//! Puts dense items among the bytes that lie between them in the destination, such as an alpha channel.

use core::arch::wasm32::*;
use core::array::from_fn;

/// A shuffle gives 0 for this index.
const NOTHING: u8 = 0x80;

/// Writes `count` items of `size` bytes, `pitch` apart, and keeps the bytes between them.
///
/// # Safety
/// The crate's rules hold, `pitch` is 2, 4, 8 or 16, and `size` is less.
#[unsafe(no_mangle)]
unsafe extern "C" fn spread(
    mut to: *mut u8,
    mut from: *const u8,
    count: usize,
    size: usize,
    pitch: usize,
) {
    let shift = pitch.trailing_zeros();
    let picks: [u8; 16] = from_fn(|byte| match byte & (pitch - 1) {
        within if within < size => ((byte >> shift) * size + within) as u8,
        _ => NOTHING,
    });
    // SAFETY: the last vector on either side ends within the spare bytes.
    unsafe {
        let picks = picks.as_ptr().cast::<v128>().read_unaligned();
        let (kept, step) = (i8x16_shr(picks, 7), (16 >> shift) * size);
        for _ in 0..(count << shift).div_ceil(16) {
            let items = u8x16_swizzle(from.cast::<v128>().read_unaligned(), picks);
            let between = v128_and(to.cast::<v128>().read_unaligned(), kept);
            to.cast::<v128>().write_unaligned(v128_or(items, between));
            (to, from) = (to.add(16), from.add(step));
        }
    }
}
