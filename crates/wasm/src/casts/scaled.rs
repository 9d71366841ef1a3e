//! Steps with a scale and a bias: a multiply and then an add, each rounded.
//!
//! Where floats come out, the caller sees to it that the terms make no NaN of a number.

use core::arch::wasm32::*;
use core::array::from_fn;

use super::floats::narrow_float32;
use super::lanes;
use super::terms::Terms;
use crate::vector::held;

#[inline(always)]
fn affine(block: [v128; 4], scales: [v128; 4], biases: [v128; 4]) -> [v128; 4] {
    from_fn(|at| f32x4_add(f32x4_mul(block[at], scales[at]), biases[at]))
}

/// As `steps!`, with the size of a term between those of the two types.
macro_rules! scaled_steps {
    ($($name:ident($rounds:pat): $from:literal by $term:literal to $to:literal = $change:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(
            to: *mut u8,
            from: *const u8,
            count: usize,
            $rounds: bool,
            terms: &Terms<$term>,
        ) {
            let change = $change;
            // SAFETY: the caller keeps to the crate's rules.
            unsafe { terms.convert_all::<$from, $to>(to, from, count, change) }
        }
    )*};
}

scaled_steps! {
    scale_from_uint8(_): 1 by 4 to 4 = {
        let widen = lanes::from_uint8();
        move |block, scales, biases| affine(lanes::to_floats(widen(block)), scales, biases)
    };
    scale_to_uint8(rounds): 4 by 4 to 1 = {
        let narrow = narrow_float32(0.0, rounds, lanes::to_uint8);
        move |block, scales, biases| narrow(affine(block, scales, biases))
    };
    scale_float32(_): 4 by 4 to 4 = {
        let quiet = held(u32x4_splat(1 << 22));
        move |block: [v128; 4], scales, biases| {
            let results = affine(block, scales, biases);
            from_fn(|at| {
                let v = block[at];
                v128_bitselect(results[at], v128_or(v, quiet), f32x4_eq(v, v))
            })
        }
    };
    scale_float64(_): 8 by 8 to 8 = {
        let quiet = held(u64x2_splat(1 << 51));
        move |block: [v128; 8], scales: [v128; 8], biases: [v128; 8]| {
            from_fn(|at| {
                let v = block[at];
                let result = f64x2_add(f64x2_mul(v, scales[at]), biases[at]);
                v128_bitselect(result, v128_or(v, quiet), f64x2_eq(v, v))
            })
        }
    };
}
