//! float16 in hardware.

use super::minifloat::{f16_to_f32, f32_to_f16};
use super::pass::Pass;
use crate::kernels::lanes;

const LANES: usize = 8;

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,f16c"))]
pub unsafe fn widen(pass: &Pass) {
    let (dst, src) = (pass.dst.cast::<f32>(), pass.src.cast::<u16>());
    // SAFETY: both runs hold `count` values.
    unsafe {
        for at in (0..pass.count / LANES).map(|vector| vector.wrapping_mul(LANES)) {
            lanes::widen_halves(dst.add(at), src.add(at));
        }
        for at in pass.count / LANES * LANES..pass.count {
            dst.add(at).write_unaligned(f16_to_f32(src.add(at).read_unaligned()));
        }
    }
}

#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2,f16c"))]
pub unsafe fn narrow(pass: &Pass) {
    let (dst, src) = (pass.dst.cast::<u16>(), pass.src.cast::<f32>());
    // SAFETY: both runs hold `count` values.
    unsafe {
        for at in (0..pass.count / LANES).map(|vector| vector.wrapping_mul(LANES)) {
            lanes::narrow_to_halves(dst.add(at), src.add(at));
        }
        for at in pass.count / LANES * LANES..pass.count {
            dst.add(at).write_unaligned(f32_to_f16(src.add(at).read_unaligned()));
        }
    }
}
