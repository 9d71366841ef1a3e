//! Copies between any two strided layouts, with or without a change of type. Knows nothing of Node.

mod aliasing;
mod convert;
pub mod plan;
mod settings;
mod walk;

pub use aliasing::check_destination;
pub use convert::{Affine, Scalar, convert};
pub use settings::{instruction_set, thread_count};
use strided_core::Result;
use strided_core::host::Block;

use crate::plan::{Kind, Plan};

/// The two sides of a copy. Strides count bytes, and the pointers address element zero.
#[derive(Clone, Copy, Debug)]
pub struct Job<'a> {
    pub shape: &'a [usize],
    pub dst: *mut u8,
    pub dst_strides: &'a [isize],
    pub src: *const u8,
    /// Zero along the axes that are broadcast.
    pub src_strides: &'a [isize],
}

/// Copies every element, as if the whole source were read first.
///
/// # Safety
/// Both sides are in bounds.
pub unsafe fn copy(job: &Job, itemsize: usize) -> Result<()> {
    let plan = Plan::new(job, itemsize);
    if plan.kind() == Kind::Empty {
        return Ok(());
    }
    let run = |plan: &Plan| {
        walk::each(plan.axes(), plan.dst() as *mut u8, plan.src() as *const u8, |dst, src| {
            // SAFETY: the caller checked the bounds.
            unsafe { std::ptr::copy(src, dst, plan.itemsize()) }
        })
    };
    if plan.overlaps() {
        let block = Block::new(plan.staging_size(), false)?;
        plan.staged(block.as_ptr() as usize).iter().for_each(run);
    } else {
        run(&plan);
    }
    Ok(())
}
