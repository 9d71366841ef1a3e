//! Copies between any two strided layouts, with or without a change of type. Knows nothing of Node.
//!
//! A [`Job`] becomes a [`plan::Plan`]. A pure function of that and of the CPU picks a strategy, which
//! is then run.

mod aliasing;
mod convert;
mod cpu;
mod dequantise;
mod execute;
mod isa;
mod job;
mod kernels;
mod lanes;
mod minifloat;
pub mod picture;
pub mod plan;
mod pool;
mod run;
mod runs;
mod strategy;
mod take;
#[cfg(test)]
mod tests;
mod tiling;

pub use aliasing::check_destination;
pub use convert::{Affine, Scalar, Type};
use cpu::Cpu;
pub use cpu::{leaving_a_core_free, thread_count};
pub use dequantise::{Quantisation, dequantise};
pub use job::Job;
pub use minifloat::Specials;
pub use run::Run;
pub use runs::{copy_runs, share_out};
use strided_core::Result;
pub use take::{Index, first_outside, take};

/// What it takes to see a copy's strategy, and to run another.
pub mod tuning {
    pub use crate::convert::{Conversion, Method};
    pub use crate::cpu::Cpu;
    pub use crate::execute::run_by;
    pub use crate::strategy::Strategy;
}

/// The kernels in use: `"avx512"`, `"avx2"`, `"neon"` or `"portable"`.
pub fn instruction_set() -> &'static str {
    Cpu::current().isa.name()
}

/// Copies every element, as if the whole source were read first.
///
/// Only the destination's elements are written, so concurrent copies to disjoint elements are safe.
/// It fails, having written nothing, only if there is no memory for scratch space.
///
/// # Safety
/// 1. Both sides have passed `Geometry::span`.
/// 2. The source is readable from its lowest byte to its highest.
/// 3. The destination's elements are writable, and have passed [`check_destination`].
pub unsafe fn copy(job: &Job, itemsize: usize) -> Result<()> {
    // SAFETY: the caller's duties are the same.
    unsafe { execute::copy(job, itemsize, &Cpu::current()) }
}

/// Like [`copy`], but converts each element from `src` to `dst`, through `affine` if there is one.
///
/// Floats round to nearest even. A float becomes an integer by truncating (unless `dst` is
/// [`Scalar::rounding`]) and saturating, with NaN giving 0, and integers wrap. Fails with `Argument` if `affine` does not fit the shape.
///
/// # Safety
/// As for [`copy`], with each side's own itemsize.
pub unsafe fn convert(job: &Job, dst: Scalar, src: Scalar, affine: Option<&Affine>) -> Result<()> {
    // SAFETY: the caller's duties are the same.
    unsafe { convert::convert(job, dst, src, affine, &Cpu::current()) }
}
