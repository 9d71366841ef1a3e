//! Chooses how the destination is written.

use crate::cpu::Cpu;
use crate::isa::Isa;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stores {
    /// Ordinary stores, for a copy that stays in the caches.
    Cached,
    /// Ordinary stores, with memory fetched ahead.
    Fetched,
    /// Around the caches, which spares memory the read that an ordinary store to a cold line needs.
    Streamed,
}

impl Stores {
    /// With this many threads even a CPU that streams slowly is held back by memory, not by its cores.
    const MEMORY_BOUND_THREADS: usize = 4;

    /// For a copy that reads and writes `bytes` in all, and writes them in order or scattered.
    #[inline]
    pub fn choose(bytes: usize, scatters: bool, threads: usize, cpu: &Cpu) -> Self {
        if cpu.isa == Isa::Portable || cpu.holds(bytes) {
            Self::Cached
        } else if scatters || cpu.streams_fast || threads >= Self::MEMORY_BOUND_THREADS {
            Self::Streamed
        } else {
            Self::Fetched
        }
    }

    /// Those that the CPU's kernels have.
    pub fn all(cpu: &Cpu) -> impl Iterator<Item = Self> + use<> {
        let count = if cpu.isa == Isa::Portable { 1 } else { 3 };
        [Self::Cached, Self::Fetched, Self::Streamed].into_iter().take(count)
    }

    /// Names a method with these stores, as in `tiles-streamed`.
    pub fn name(self, method: &str) -> String {
        format!("{method}-{self:?}").to_lowercase()
    }
}
