//! The loops that move bytes. They assume that what they touch fits a cache, or is read in order.
//!
//! Every kernel has the same duties and promises. The plan's memory must be valid, and its sides
//! must share no byte. Only the destination's items are written; reads may touch the gaps between
//! the source's items, but nothing outside its span. Memory is reached through raw pointers alone,
//! at any alignment, because other threads may own the neighbouring bytes.

mod buffer;
mod channels;
mod cursor;
mod fill;
mod items;
mod lines;
#[cfg(vectors)]
mod vector;

pub use buffer::buffer_size;
use buffer::split_destination;
pub use cursor::{Cursor, other_axes};
pub use lines::{CACHE_LINE, suits_word_streams};
#[cfg(vectors)]
pub use vector::{Strips, lanes};

use crate::plan::{Axis, Kind, Plan};
use crate::run::Run;
use crate::settings::{Isa, Route, Settings};

/// One thread's access to the kernels. Dropping it makes its streaming stores visible.
pub struct Kernels<'a> {
    pub settings: &'a Settings,
    #[cfg(vectors)]
    vector: vector::State,
}

impl<'a> Kernels<'a> {
    #[inline]
    pub fn new(settings: &'a Settings) -> Self {
        Self {
            settings,
            #[cfg(vectors)]
            vector: vector::State::default(),
        }
    }

    /// `None`, having done nothing, if this CPU has no vector kernel for the plan.
    #[inline(always)]
    #[cfg_attr(not(vectors), expect(unused_variables))]
    unsafe fn copy_with_vectors(&mut self, plan: &Plan, kind: Kind) -> Option<Route> {
        #[cfg(vectors)]
        if self.settings.isa == Isa::Vector {
            // SAFETY: the caller's duties are the kernel's, and `isa` is one that this CPU has.
            return unsafe { self.vector.copy(plan, kind, self.settings) };
        }
        None
    }

    /// Runs a plan with the kernel that suits it.
    pub unsafe fn copy(&mut self, plan: &Plan) {
        let (kind, at, settings) = (plan.kind(), Cursor::start(plan), self.settings);
        // SAFETY: the caller's duties are each kernel's.
        let route = unsafe {
            match kind {
                Kind::Empty => return,
                Kind::Memcpy => {
                    at.dst.copy_from_nonoverlapping(at.src, plan.itemsize);
                    Route::Memcpy
                }
                _ => self.copy_with_vectors(plan, kind).unwrap_or_else(|| match kind {
                    Kind::Interleave if channels::interleave(plan) => Route::Interleave,
                    Kind::Deinterleave { axis } if channels::deinterleave(plan, axis) => {
                        Route::Deinterleave
                    }
                    Kind::Gather if fill::fill(plan) => Route::Fill,
                    _ => {
                        items::copy(plan, kind);
                        Route::Items
                    }
                }),
            }
        };
        settings.reach(route);
    }

    /// Prepares the cache for a [`Self::stream`] of the plan that will come a little later.
    #[cfg_attr(not(vectors), allow(unused_variables))]
    fn expect_stream(&self, plan: &Plan) {
        #[cfg(vectors)]
        if plan.itemsize >= CACHE_LINE {
            vector::prefetch_edges(plan);
        }
    }

    /// Copies a run through the caches, and may fetch the source at `coming` as it goes.
    #[cfg_attr(not(vectors), allow(unused_variables))]
    #[inline]
    pub unsafe fn copy_run(&self, run: Run, coming: usize) {
        // SAFETY: the caller's duties are each kernel's, and `isa` is one that this CPU has.
        unsafe {
            #[cfg(vectors)]
            if self.settings.isa == Isa::Vector && run.size >= CACHE_LINE {
                return vector::copy_run(run, coming);
            } else {
                lanes::prefetch_near(coming as *const i8);
            }
            (run.dst as *mut u8).copy_from_nonoverlapping(run.src as *const u8, run.size);
        }
    }

    /// Like [`Self::copy`], but writes around the caches if a kernel can, and may fetch the source
    /// of `next` as it goes.
    #[cfg_attr(not(vectors), allow(unused_variables))]
    pub unsafe fn stream(&mut self, plan: &Plan, next: Option<&Plan>) {
        // SAFETY: the caller's duties are each kernel's, and `isa` is one that this CPU has.
        unsafe {
            #[cfg(vectors)]
            if self.settings.isa == Isa::Vector
                && let Some(route) = self.vector.stream(plan, next)
            {
                return self.settings.reach(route);
            }
            self.copy(plan);
        }
    }

    /// Has `produce` write a tile to `buffer` instead of its destination, and then writes it out in
    /// whole runs. The buffer must have [`buffer_size`] for the tile.
    pub unsafe fn buffered(
        &mut self,
        tile: &mut Plan,
        buffer: *mut u8,
        stream: bool,
        next: Option<&Plan>,
        produce: impl FnOnce(&mut Self, &mut Plan),
    ) {
        self.settings.reach(Route::Buffered);
        let out = split_destination(tile, buffer as usize);
        if stream {
            self.expect_stream(&out);
        }
        produce(self, tile);
        // SAFETY: `out` goes from the buffer, which is now filled, to the tile's destination.
        unsafe { if stream { self.stream(&out, next) } else { self.copy(&out) } }
    }

    /// Whether a transpose runs faster if the source is first made dense along `across`.
    pub fn wants_packed(&self, size: usize, across: Axis) -> bool {
        self.settings.isa != Isa::Portable
            && matches!(size, 1 | 2 | 4)
            && across.src.unsigned_abs() != size
    }
}
