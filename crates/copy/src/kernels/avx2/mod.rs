//! The kernels for x86-64 with AVX2. Calling any of them needs that instruction set.

mod lookahead;
mod shuffle;
mod stream;
mod transpose;

use std::arch::x86_64::_mm_sfence;

pub use stream::prefetch_edges;

use crate::plan::{Kind, Plan};
use crate::settings::{Route, Settings};

/// What one thread keeps from tile to tile.
#[derive(Default)]
pub struct State {
    masks: shuffle::Cache,
    streamed: bool,
}

impl State {
    /// Runs the plan if a vector kernel suits it.
    #[inline]
    pub unsafe fn copy(&mut self, plan: &Plan, kind: Kind, settings: &Settings) -> Option<Route> {
        let size = plan.itemsize;
        if size >= 16 || plan.axes[0].dst as usize != size {
            return None;
        }
        let many = plan.bytes() >= settings.shuffle_items * size;
        // SAFETY: the caller's duties are each kernel's, and the destination's rows are dense.
        unsafe {
            match kind {
                Kind::Transpose { axis } if transpose::copy(plan, axis) => Some(Route::Transpose),
                _ if many && shuffle::copy(plan, kind, &mut self.masks) => Some(Route::Shuffle),
                Kind::Interleave if many && transpose::copy(plan, 1) => Some(Route::Transpose),
                Kind::Deinterleave { axis } if many && transpose::copy(plan, axis) => {
                    Some(Route::Transpose)
                }
                _ => None,
            }
        }
    }

    /// Runs a plan whose items are a cache line or longer, writing around the caches.
    pub unsafe fn stream(&mut self, plan: &Plan, next: Option<&Plan>) {
        self.streamed = true;
        // SAFETY: the caller's duties are the kernel's, and the fence follows on drop.
        unsafe { stream::copy(plan, next) }
    }
}

impl Drop for State {
    #[inline]
    fn drop(&mut self) {
        if self.streamed {
            // SAFETY: every x86-64 CPU has SSE.
            unsafe { _mm_sfence() }
        }
    }
}
