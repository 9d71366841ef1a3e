//! Many dense runs of bytes, which are each too short to be shared out or streamed alone.

use std::ops::Range;

use crate::cpu::Cpu;
use crate::execute::Worker;
use crate::kernels::fetched;
use crate::lanes::{CACHE_LINE, prefetch_near, with_lanes};
use crate::plan::Plan;
use crate::pool;
use crate::run::Run;
use crate::strategy::Stores;

/// Runs `work` on ranges that make up `0..count`, on as many threads as `bytes` in all are worth.
pub fn share_out(count: usize, bytes: usize, work: impl Fn(Range<usize>) + Sync) {
    pool::deal(count, Cpu::current().threads_for(bytes), bytes, &work);
}

impl Run {
    /// Whether to write so many bytes of runs around the caches.
    pub(crate) fn are_streamed(cpu: &Cpu, bytes: usize) -> bool {
        Stores::choose(bytes.saturating_mul(2), false, cpu.threads_for(bytes), cpu)
            == Stores::Streamed
    }

    /// With `streams`, it is written around the caches unless that would mostly be parts of lines.
    /// `coming` is the source of the run that is [`Self::lead`] later.
    #[inline]
    pub(crate) unsafe fn copy(self, coming: usize, worker: &mut Worker, streams: bool) {
        let Self { dst, src, size } = self;
        // SAFETY: the caller gives two valid runs that share no byte.
        unsafe {
            if streams && (size >= 16 * CACHE_LINE || (size | dst).is_multiple_of(CACHE_LINE)) {
                return worker.store(&Plan::single(dst, src, size), Stores::Streamed, None);
            }
            if size >= CACHE_LINE {
                with_lanes!(worker.cpu.isa, V => return fetched::run::<V, false>(self, coming), else ());
            }
            prefetch_near(coming);
            (dst as *mut u8).copy_from_nonoverlapping(src as *const u8, size);
        }
    }
}

/// Copies them all, in any order.
///
/// # Safety
/// Each is valid and not empty, and no destination shares a byte with any other side.
pub unsafe fn copy_runs(runs: &[Run]) {
    let (cpu, bytes) = (Cpu::current(), runs.iter().map(|run| run.size).sum());
    let streams = Run::are_streamed(&cpu, bytes);
    share_out(runs.len(), bytes, |share| {
        let mut worker = Worker::new(&cpu);
        for at in share {
            let run = runs[at];
            let coming = runs.get(at + Run::lead(run.size)).unwrap_or(&run).src;
            // SAFETY: the caller's promise.
            unsafe { run.copy(coming, &mut worker, streams) };
        }
    });
}
