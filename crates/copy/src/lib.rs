//! Copies between any two strided layouts, with or without a change of type. Knows nothing of Node.
//!
//! A [`Job`] becomes a [`plan::Plan`]. A small plan goes straight to a kernel; a large one is cut
//! into cache-sized tiles, which the threads share.

mod aliasing;
mod convert;
mod execute;
mod job;
mod kernels;
pub mod plan;
mod pool;
mod run;
mod runs;
mod settings;
mod take;
#[cfg(test)]
mod tests;
mod tiling;

pub use aliasing::check_destination;
pub use convert::{Affine, Scalar, Specials, Type};
pub use job::Job;
pub use run::Run;
pub use runs::{copy_runs, share_out};
pub use settings::{instruction_set, leaving_a_core_free, thread_count};
use strided_core::Result;
pub use take::{Index, first_outside, take};

use crate::settings::Settings;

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
    unsafe { execute::copy(job, itemsize, &Settings::current()) }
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
    unsafe { convert::convert(job, dst, src, affine, &Settings::current()) }
}
