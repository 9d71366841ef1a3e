//! What a strategy needs to know of the machine.

mod caches;
mod design;
mod threads;

use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

pub use caches::Caches;
pub use design::Design;
#[cfg(test)]
pub use threads::capped;
pub use threads::{leaving_a_core_free, thread_count};

use crate::isa::Isa;

/// A description of a CPU. Tests shrink its sizes, so that small arrays take every strategy.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    /// For the kernels that move items, even if they cast them on the way.
    pub isa: Isa,
    /// For the loops that convert, resize or decode dense rows.
    pub row_isa: Isa,
    pub caches: Caches,
    /// Whether the last cache takes scattered stores well.
    pub scatters_fast: bool,
    /// Whether one core writes memory in order faster around the caches than through them.
    pub streams_fast: bool,
    /// The most threads that one copy may use.
    pub threads: usize,
    /// The bytes that make it worth one more thread, if that is awake.
    pub bytes_per_thread: usize,
    /// The items that repay setting up a vector kernel.
    pub setup_items: usize,
}

impl Cpu {
    /// One with the `available` instructions, of which all its kernels use any that is named.
    pub(crate) fn new(
        design: Design,
        caches: Caches,
        available: &[Isa],
        name: Option<&str>,
    ) -> Self {
        let is_later_xeon = design == Design::LaterXeon;
        Self {
            // With more lanes, only arithmetic is faster.
            isa: Isa::pick(available, name, 2),
            row_isa: Isa::pick(available, name, if is_later_xeon { 4 } else { 2 }),
            caches,
            scatters_fast: !is_later_xeon,
            streams_fast: design != Design::EarlyXeon,
            threads: thread_count(),
            bytes_per_thread: 192 << 10,
            setup_items: 128,
        }
    }

    /// This CPU, as the calling thread may use it.
    #[inline]
    pub fn current() -> Self {
        // Unlike a `OnceLock`, this cannot be left locked by a fork.
        static KNOWN: AtomicPtr<Cpu> = AtomicPtr::new(null_mut());
        let mut known = KNOWN.load(Acquire);
        if known.is_null() {
            known = Self::publish(&KNOWN);
        }
        // SAFETY: a published description is never changed or freed.
        let cpu = unsafe { *known };
        Self { threads: threads::usable(cpu.threads), ..cpu }
    }

    #[cold]
    fn publish(slot: &AtomicPtr<Self>) -> *mut Self {
        let (caches, name) = (Caches::detect(), std::env::var("STRIDED_ISA").ok());
        let cpu = Self::new(Design::detect(caches), caches, &Isa::available(), name.as_deref());
        let fresh = Box::into_raw(Box::new(cpu));
        slot.compare_exchange(null_mut(), fresh, AcqRel, Acquire).map_or_else(
            |first| {
                // SAFETY: no other thread has seen it.
                drop(unsafe { Box::from_raw(fresh) });
                first
            },
            |_| fresh,
        )
    }

    /// How many threads should share the writing of `bytes`.
    #[inline]
    pub fn threads_for(&self, bytes: usize) -> usize {
        if bytes < 2 * self.bytes_per_thread {
            return 1;
        }
        (bytes / self.bytes_per_thread).min(self.threads)
    }

    /// Whether a copy that reads and writes so many bytes in all stays in the caches. Other cores
    /// have their share of the last, and a large one is hardly faster than memory.
    #[inline]
    pub fn holds(&self, bytes: usize) -> bool {
        bytes < (self.caches.last / 2).min(32 << 20)
    }

    /// Whether a transpose that [`Self::holds`] is still faster if it streams.
    #[inline]
    pub fn streams_early(&self, bytes: usize, threads: usize) -> bool {
        !self.scatters_fast && bytes >= threads.max(8) * self.caches.second
    }

    /// The size of a tile: well inside the second-level cache, and a part of each thread's share.
    pub fn tile_bytes(&self, whole: usize) -> usize {
        let most = (self.caches.second / 4).min(256 << 10);
        match self.threads_for(whole) {
            1 => most,
            threads => most.min((whole / threads / 2).max(self.bytes_per_thread / 2)),
        }
    }
}
