//! Turns the quantised blocks of a GGUF file into `f32`.

mod blocks;

use std::ops::Range;

use blocks::Values;

use crate::cpu::Cpu;
use crate::lanes::{CACHE_LINE, prefetch_near};
use crate::runs::share_out;

/// How far ahead the destination is asked for. Waiting for its lines takes longer than the arithmetic.
const AHEAD: usize = 2048;

/// Writes values one after another.
struct Cursor(*mut f32);

impl Values for Cursor {
    #[inline(always)]
    fn put<const N: usize>(&mut self, codes: [i8; N], value_of: impl Fn(f32) -> f32) {
        for line in (0..4 * N).step_by(CACHE_LINE) {
            prefetch_near((self.0 as usize).wrapping_add(AHEAD + line));
        }
        for (i, code) in codes.into_iter().enumerate() {
            // SAFETY: only `unpack` makes a cursor, with room for all the values of a block.
            unsafe { self.0.add(i).write_unaligned(value_of(f32::from(code))) };
        }
        self.0 = self.0.wrapping_add(N);
    }
}

macro_rules! quantisations {
    ($($name:ident = $number:literal: $values:literal in $bytes:literal by $unpack:ident;)*) => {
        /// A type of block.
        #[derive(Clone, Copy, Debug)]
        pub enum Quantisation { $($name),* }

        impl Quantisation {
            /// The type that a GGUF file gives this number.
            pub fn numbered(number: usize) -> Option<Self> {
                match number { $($number => Some(Self::$name),)* _ => None }
            }

            /// The bytes and the values in a block.
            pub fn sizes(self) -> (usize, usize) {
                match self { $(Self::$name => ($bytes, $values)),* }
            }

            /// It is inlined, so that the compiler vectorises it with its caller's instructions.
            #[inline(always)]
            unsafe fn unpack(self, dst: usize, src: usize, range: Range<usize>) {
                match self {
                    $(Self::$name => for index in range {
                        // SAFETY: the caller has that many blocks.
                        let block = unsafe { &*(src as *const [u8; $bytes]).add(index) };
                        let mut out = Cursor((dst as *mut f32).wrapping_add(index * $values));
                        blocks::$unpack(block, &mut out);
                    }),*
                }
            }
        }
    };
}

quantisations! {
    Q40 = 2: 32 in 18 by q4_0;
    Q41 = 3: 32 in 20 by q4_1;
    Q50 = 6: 32 in 22 by q5_0;
    Q51 = 7: 32 in 24 by q5_1;
    Q80 = 8: 32 in 34 by q8_0;
    Q2K = 10: 256 in 84 by q2_k;
    Q3K = 11: 256 in 110 by q3_k;
    Q4K = 12: 256 in 144 by q4_k;
    Q5K = 13: 256 in 176 by q5_k;
    Q6K = 14: 256 in 210 by q6_k;
    Iq4Nl = 20: 32 in 18 by iq4_nl;
    Iq4Xs = 23: 256 in 136 by iq4_xs;
    Mxfp4 = 39: 32 in 17 by mxfp4;
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,f16c")]
unsafe fn unpack_with_avx2(kind: Quantisation, dst: usize, src: usize, range: Range<usize>) {
    // SAFETY: the caller's duties are the same.
    unsafe { kind.unpack(dst, src, range) }
}

unsafe fn unpack_on(_cpu: &Cpu, kind: Quantisation, dst: usize, src: usize, range: Range<usize>) {
    #[cfg(target_arch = "x86_64")]
    if _cpu.isa.lanes() > 0 {
        // SAFETY: every x86 CPU that has vector kernels has these instructions.
        return unsafe { unpack_with_avx2(kind, dst, src, range) };
    }
    // SAFETY: the caller's duties are the same.
    unsafe { kind.unpack(dst, src, range) }
}

/// Writes the values of the `count` blocks at `src` to `dst`, on several threads if they are many.
///
/// # Safety
/// The blocks are readable and do not change meanwhile, and the values are writable.
pub unsafe fn dequantise(kind: Quantisation, dst: usize, src: usize, count: usize) {
    let (cpu, (_, values)) = (Cpu::current(), kind.sizes());
    // SAFETY: each range lies within the count, and no two meet.
    share_out(count, count * values * 4, |range| unsafe { unpack_on(&cpu, kind, dst, src, range) });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::isa::Isa;

    /// The `gguf` package judges the values themselves, in the tests of `@strided/files`.
    #[test]
    fn every_instruction_set_writes_the_same_values_and_no_more() {
        const UNTOUCHED: f32 = 1234.5;
        for kind in (0..64).filter_map(Quantisation::numbered) {
            let (bytes, values) = kind.sizes();
            // With this bit clear, no scale is infinite or NaN.
            let src: Vec<u8> = (0..3 * bytes).map(|i| (i * i * 7 + i) as u8 & !4).collect();
            let results = Isa::available().into_iter().map(|isa| {
                let mut dst = vec![UNTOUCHED; 3 * values + 1];
                let (to, from) = (dst.as_mut_ptr() as usize, src.as_ptr() as usize);
                // SAFETY: both have room for three blocks.
                unsafe { unpack_on(&Cpu { isa, ..Cpu::current() }, kind, to, from, 0..3) };
                dst
            });
            let results: Vec<_> = results.collect();
            let untouched = results[0].iter().position(|&value| value == UNTOUCHED);
            assert_eq!(untouched, Some(3 * values), "{kind:?}");
            assert!(results.iter().all(|each| *each == results[0]), "{kind:?}");
        }
    }
}
