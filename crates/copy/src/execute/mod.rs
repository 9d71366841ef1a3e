//! Runs a copy by the strategy that is chosen for it, through a saved source if its sides overlap.

mod buffer;
mod tiles;
mod worker;

pub use buffer::buffer_size;
use strided_core::Result;
use strided_core::host::Block;
pub use worker::Worker;

use crate::cpu::Cpu;
use crate::job::Job;
use crate::lanes::with_lanes;
use crate::plan::{Kind, Plan};
use crate::strategy::Strategy;

/// See [`crate::copy`].
#[inline]
pub unsafe fn copy(job: &Job, itemsize: usize, cpu: &Cpu) -> Result<()> {
    let mut plan = Plan::single(job.dst as usize, job.src as usize, itemsize);
    plan.adopt(job);
    // SAFETY: the plan addresses the job's elements.
    unsafe { if plan.overlaps() { run_overlapping(&plan, cpu) } else { run(&plan, cpu) } }
}

/// # Safety
/// The plan's memory is valid.
#[cold]
unsafe fn run_overlapping(plan: &Plan, cpu: &Cpu) -> Result<()> {
    if plan.is_identity() {
        return Ok(());
    }
    if plan.kind() == Kind::Memcpy {
        // SAFETY: both runs are valid, and `copy` allows overlap.
        unsafe { std::ptr::copy(plan.src as *const u8, plan.dst as *mut u8, plan.itemsize) };
        return Ok(());
    }
    let saved = Block::new(plan.staging_size(), false)?;
    // SAFETY: the block has the size that the steps need, and overlaps neither side.
    plan.staged(saved.as_ptr() as usize).iter().try_for_each(|step| unsafe { run(step, cpu) })
}

/// # Safety
/// The plan's memory is valid, and its sides share no byte.
#[inline]
pub unsafe fn run(plan: &Plan, cpu: &Cpu) -> Result<()> {
    // SAFETY: the caller's duties are the same.
    unsafe { run_by(&Strategy::choose(plan, cpu), plan, cpu) }
}

/// Copies by a given strategy.
///
/// # Safety
/// 1. The plan's memory is valid, and its sides share no byte.
/// 2. The strategy is one for this plan and this description, whose instructions the CPU has.
#[inline]
pub unsafe fn run_by(strategy: &Strategy, plan: &Plan, cpu: &Cpu) -> Result<()> {
    // SAFETY: the caller's duties are the same.
    unsafe {
        match strategy {
            Strategy::Whole(kernel) => Worker::new(cpu).run(kernel, plan, None),
            Strategy::Panels { panels, threads } => {
                with_lanes!(cpu.isa, V => panels.copy::<V>(plan, *threads))
            }
            Strategy::Tiles { tiles, threads } => tiles::run(plan, tiles, *threads, cpu)?,
        }
    }
    Ok(())
}
