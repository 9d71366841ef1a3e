//! The vector kernels, for x86-64 with AVX2 and for arm64. Calling any of them needs those instructions.

pub mod lanes;
mod lookahead;
mod matrix;
mod padded;
mod planes;
mod run;
mod shuffle;
mod stream;
mod strips;
mod transpose;
mod walk;

pub use run::copy as copy_run;
pub use stream::prefetch_edges;
pub use strips::Strips;

use crate::kernels::lines::{CACHE_LINE, STREAMED_RUN, suits_word_streams};
use crate::plan::{Kind, Plan};
use crate::settings::{Route, Settings};

/// What one thread keeps from tile to tile.
#[derive(Default)]
pub struct State {
    masks: shuffle::Cache,
    streamed: bool,
}

/// Whether the destination has dense rows of items smaller than a vector lane.
#[inline]
fn has_rows_of_small_items(plan: &Plan) -> bool {
    plan.itemsize < 16 && plan.axes.first().is_some_and(|row| row.dst as usize == plan.itemsize)
}

impl State {
    /// Runs the plan if a vector kernel suits it.
    #[inline]
    pub unsafe fn copy(&mut self, plan: &Plan, kind: Kind, settings: &Settings) -> Option<Route> {
        // Setting up a transpose costs about an eighth of working out masks.
        let (bytes, enough) = (plan.bytes(), settings.shuffle_items * plan.itemsize);
        if !has_rows_of_small_items(plan) || bytes < enough / 8 {
            return None;
        }
        let many = bytes >= enough;
        // SAFETY: the caller's duties are each kernel's, and the destination's rows are dense.
        unsafe {
            match kind {
                Kind::Transpose { axis } if transpose::copy(plan, axis) => Some(Route::Transpose),
                Kind::Transpose { axis } if padded::copy(plan, axis) => Some(Route::Padded),
                Kind::Deinterleave { axis } if planes::split(plan, axis) => Some(Route::Planes),
                Kind::Interleave if planes::join::<false>(plan) => Some(Route::Planes),
                _ if many && shuffle::copy(plan, kind, &mut self.masks, false) => {
                    Some(Route::Shuffle)
                }
                Kind::Interleave if many && transpose::copy(plan, 1) => Some(Route::Transpose),
                Kind::Deinterleave { axis } if many && transpose::copy(plan, axis) => {
                    Some(Route::Transpose)
                }
                _ => None,
            }
        }
    }

    /// Runs the plan if a kernel can write it around the caches.
    pub unsafe fn stream(&mut self, plan: &Plan, next: Option<&Plan>) -> Option<Route> {
        self.streamed = true;
        let run = plan.axes.iter().fold(plan.itemsize, |run, axis| {
            if axis.dst as usize == run { run * axis.extent } else { run }
        });
        // Items that touch would share lines, which only words can stream.
        let longest_by_words = if run > plan.itemsize { 4 * STREAMED_RUN } else { STREAMED_RUN };
        // SAFETY: the caller's duties are each kernel's, and the fence follows on drop.
        unsafe {
            if plan.itemsize < longest_by_words && suits_word_streams(plan, run) {
                stream::copy(plan, next, stream::words);
                Some(Route::StreamedWords)
            } else if plan.itemsize >= 4 * CACHE_LINE {
                stream::copy(plan, next, stream::lines);
                Some(Route::Stream)
            } else if plan.kind() == Kind::Interleave && planes::join::<true>(plan) {
                Some(Route::StreamedPlanes)
            } else {
                (has_rows_of_small_items(plan)
                    && shuffle::copy(plan, plan.kind(), &mut self.masks, true))
                .then_some(Route::StreamedShuffle)
            }
        }
    }
}

impl Drop for State {
    #[inline]
    fn drop(&mut self) {
        if self.streamed {
            // SAFETY: a kernel has run, so the CPU has the instructions.
            unsafe { lanes::fence() }
        }
    }
}
