//! What a strategy needs to know of the machine.

mod caches;
mod threads;

use std::ptr::null_mut;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

pub use caches::Caches;
#[cfg(test)]
pub use threads::capped;
pub use threads::{leaving_a_core_free, thread_count};

use crate::isa::Isa;

/// A description of a CPU. Tests shrink its sizes, so that small arrays take every strategy.
#[derive(Clone, Copy, Debug)]
pub struct Cpu {
    pub isa: Isa,
    pub caches: Caches,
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
        let fresh = Box::into_raw(Box::new(Self {
            isa: Isa::pick(&Isa::available(), std::env::var("STRIDED_ISA").ok().as_deref()),
            caches: Caches::detect(),
            streams_fast: !is_xeon(),
            threads: thread_count(),
            bytes_per_thread: 192 << 10,
            setup_items: 128,
        }));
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

    /// The size of a tile: well inside the second-level cache, and a part of each thread's share.
    pub fn tile_bytes(&self, whole: usize) -> usize {
        let most = (self.caches.second / 4).min(256 << 10);
        match self.threads_for(whole) {
            1 => most,
            threads => most.min((whole / threads / 2).max(self.bytes_per_thread / 2)),
        }
    }
}

/// Intel's server cores, known by their AVX-512, keep few streaming stores in flight.
fn is_xeon() -> bool {
    #[cfg(target_arch = "x86_64")]
    return crate::isa::has_avx512()
        && raw_cpuid::CpuId::new()
            .get_vendor_info()
            .is_some_and(|it| it.as_str() == "GenuineIntel");
    #[cfg(not(target_arch = "x86_64"))]
    false
}
