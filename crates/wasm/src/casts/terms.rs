//! Gives each block of a run its scales and biases.

use core::arch::wasm32::*;
use core::array::from_fn;
use core::mem::MaybeUninit;

use super::blocks::{BLOCK, convert};

/// A scale and a bias serve fewer values than this in a row only as part of a pattern.
const SHORT_RUN: usize = 4 * BLOCK;

/// The most values in a pattern that is written out.
const LONGEST_PATTERN: usize = 1024;

/// The scales and biases of a tile, as floats of `SIZE` bytes. Each of the `period` pairs serves
/// `run` values in a row, and then the first comes again.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Terms<const SIZE: usize> {
    scales: *const [u8; SIZE],
    biases: *const [u8; SIZE],
    run: usize,
    period: usize,
}

type Pattern<const SIZE: usize> = [MaybeUninit<[u8; SIZE]>; LONGEST_PATTERN + BLOCK];

impl<const SIZE: usize> Terms<SIZE> {
    /// The same terms with one pair for each value, if their runs are short. A pattern is repeated
    /// until it fills whole blocks, where there is room.
    ///
    /// # Safety
    /// Both lists have `period` entries.
    #[inline(never)]
    unsafe fn spread(self, [scales, biases]: &mut [Pattern<SIZE>; 2]) -> Self {
        let once = self.run * self.period;
        let is_spread = self.run == 1 && once >= SHORT_RUN;
        if self.run >= SHORT_RUN || once > LONGEST_PATTERN || is_spread {
            return self;
        }
        let period = if once < SHORT_RUN { once * BLOCK } else { once };
        let (mut term, mut left) = (0, self.run);
        for (scale, bias) in scales.iter_mut().zip(biases.iter_mut()).take(period + BLOCK) {
            // SAFETY: `term` is below the period.
            unsafe {
                scale.write(self.scales.add(term).read());
                bias.write(self.biases.add(term).read());
            }
            left -= 1;
            if left == 0 {
                (term, left) = (if term + 1 == self.period { 0 } else { term + 1 }, self.run);
            }
        }
        Self { scales: scales.as_ptr().cast(), biases: biases.as_ptr().cast(), run: 1, period }
    }

    /// Converts `count` values. `change` takes a block, its scales and its biases. The last block of
    /// a run may reach into the next, which is written later.
    ///
    /// # Safety
    /// The crate's rules hold, also for both lists.
    #[inline(always)]
    pub unsafe fn convert_all<const FROM: usize, const TO: usize>(
        self,
        to: *mut u8,
        from: *const u8,
        count: usize,
        change: impl Fn([v128; FROM], [v128; SIZE], [v128; SIZE]) -> [v128; TO],
    ) {
        let mut patterns = [const { [MaybeUninit::uninit(); LONGEST_PATTERN + BLOCK] }; 2];
        // SAFETY: each block starts at a value and at its terms, and ends within the spare bytes.
        unsafe {
            let Self { scales, biases, run, period } = self.spread(&mut patterns);
            let (mut done, mut term) = (0, 0);
            while done < count {
                let length = (if run == 1 { period } else { run }).min(count - done);
                let (to, from) = (to.add(done * TO), from.add(done * FROM));
                let firsts = (0..length.div_ceil(BLOCK)).map(|block| block * BLOCK);
                if run == 1 {
                    for first in firsts {
                        let [scales, biases] = [scales, biases].map(|list| {
                            from_fn(|at| list.add(first).cast::<v128>().add(at).read_unaligned())
                        });
                        let change = |block| change(block, scales, biases);
                        convert(to.add(first * TO), from.add(first * FROM), change);
                    }
                } else {
                    let [scale, bias] = [scales, biases].map(|list| match SIZE {
                        4 => v128_load32_splat(list.add(term).cast()),
                        _ => v128_load64_splat(list.add(term).cast()),
                    });
                    for first in firsts {
                        let change = |block| change(block, [scale; SIZE], [bias; SIZE]);
                        convert(to.add(first * TO), from.add(first * FROM), change);
                    }
                    term = if term + 1 == period { 0 } else { term + 1 };
                }
                done += length;
            }
        }
    }
}
