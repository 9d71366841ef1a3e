//! float16 in hardware, on x86-64.

use std::arch::x86_64::*;

use super::minifloat::{f16_to_f32, f32_to_f16};
use super::steps::Pass;

const LANES: usize = 8;

#[target_feature(enable = "avx2,f16c")]
pub unsafe fn widen(pass: &Pass) {
    let (dst, src) = (pass.dst.cast::<f32>(), pass.src.cast::<u16>());
    // SAFETY: both runs hold `count` values.
    unsafe {
        for at in (0..pass.count / LANES).map(|vector| vector.wrapping_mul(LANES)) {
            _mm256_storeu_ps(dst.add(at), _mm256_cvtph_ps(_mm_loadu_si128(src.add(at).cast())));
        }
        for at in pass.count / LANES * LANES..pass.count {
            dst.add(at).write_unaligned(f16_to_f32(src.add(at).read_unaligned()));
        }
    }
}

#[target_feature(enable = "avx2,f16c")]
pub unsafe fn narrow(pass: &Pass) {
    let (dst, src) = (pass.dst.cast::<u16>(), pass.src.cast::<f32>());
    // SAFETY: both runs hold `count` values.
    unsafe {
        for at in (0..pass.count / LANES).map(|vector| vector.wrapping_mul(LANES)) {
            let halves = _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(_mm256_loadu_ps(src.add(at)));
            _mm_storeu_si128(dst.add(at).cast(), halves);
        }
        for at in pass.count / LANES * LANES..pass.count {
            dst.add(at).write_unaligned(f32_to_f16(src.add(at).read_unaligned()));
        }
    }
}
