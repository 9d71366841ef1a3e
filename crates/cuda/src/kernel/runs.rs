//! Launches the kernel of `kernels/batch.cu` that copies many dense runs at once.

use strided_copy::Run;
use strided_core::Result;

use super::arguments::{THREADS, blocks_for, widest_word};
use super::modules::Source;
use crate::Operation;

/// As many as fit in the 4 KiB of a kernel's arguments.
const RUNS_PER_LAUNCH: usize = 160;

/// The words that a thread copies of the longest run.
const STEPS: usize = 4;

/// # Safety
/// Each run is in bounds and not empty, no source meets a destination, and the operation's device can
/// reach them.
pub unsafe fn copy(operation: &Operation, runs: &[Run]) -> Result<()> {
    runs.chunks(RUNS_PER_LAUNCH).try_for_each(|runs| {
        let mut arguments = [[0_u64; 3]; RUNS_PER_LAUNCH];
        let (mut places, mut longest) = (0, 0);
        for (slot, &Run { dst, src, size }) in arguments.iter_mut().zip(runs) {
            *slot = [dst as u64, src as u64, size as u64];
            (places, longest) = (places | dst | src | size, longest.max(size));
        }
        let word = widest_word(places);
        let grid = [blocks_for(longest / word, THREADS * STEPS), runs.len() as u32];
        // SAFETY: the caller's promise.
        unsafe { Source::Batch.launch(operation, &format!("runs_{word}"), grid, &arguments) }
    })
}
