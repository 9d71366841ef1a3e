//! A block of memory that is freed exactly once, when its last `Arc` goes.

use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use crate::{Backing, Result, Space, bail, fork, nesting};

/// Gives the memory back. No lock may be held across it.
pub type Release = Box<dyn FnOnce() + Send + Sync>;

/// The stream on which an allocation's data is ordered. The CUDA crate supplies it.
pub trait StreamOrder: Any + Send + Sync {
    /// Runs `free` once no stream can still touch the memory.
    fn release(&self, free: Release);
}

/// What is alive in this process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stats {
    pub allocations: usize,
    pub bytes: usize,
}

static LIVE_ALLOCATIONS: AtomicUsize = AtomicUsize::new(0);
static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
/// What the weights exceed the sizes by. It wraps, and most allocations leave it alone.
static EXTRA_WEIGHT: AtomicUsize = AtomicUsize::new(0);

/// What the live [`Allocation`]s cost to keep, in bytes.
pub fn live_weight() -> usize {
    // Another thread may be between its two changes.
    (LIVE_BYTES.load(Relaxed).wrapping_add(EXTRA_WEIGHT.load(Relaxed)) as isize).max(0) as usize
}

/// Counts the live [`Allocation`]s.
pub fn stats() -> Stats {
    Stats { allocations: LIVE_ALLOCATIONS.load(Relaxed), bytes: LIVE_BYTES.load(Relaxed) }
}

/// `size` bytes at `address`, with what backs them. That is given back on whichever thread drops the
/// last reference.
pub struct Allocation {
    address: usize,
    size: usize,
    readonly: bool,
    /// The space is either given or located later. Filling a `OnceLock` would slow every import.
    given_space: Option<Space>,
    located_space: OnceLock<Space>,
    order: OnceLock<Box<dyn StreamOrder>>,
    backing: Backing,
    /// Only the process that made it frees it.
    generation: u32,
}

impl Allocation {
    /// Takes ownership of a block. With no `space`, [`Self::space_or_locate`] finds it later.
    ///
    /// # Safety
    /// 1. The `size` bytes at `address` stay valid in their space until `backing` is freed.
    /// 2. They are writable unless `readonly`.
    pub unsafe fn new(
        address: usize,
        size: usize,
        readonly: bool,
        space: Option<Space>,
        backing: Backing,
    ) -> Arc<Self> {
        LIVE_ALLOCATIONS.fetch_add(1, Relaxed);
        LIVE_BYTES.fetch_add(size, Relaxed);
        if let Some(weight) = backing.weight(size) {
            EXTRA_WEIGHT.fetch_add(weight.wrapping_sub(size), Relaxed);
        }
        Arc::new(Self {
            address,
            size,
            readonly,
            given_space: space,
            located_space: OnceLock::new(),
            order: OnceLock::new(),
            backing,
            generation: fork::generation(),
        })
    }

    pub fn address(&self) -> usize {
        self.address
    }

    pub fn size(&self) -> usize {
        self.size
    }

    pub fn backing(&self) -> &Backing {
        &self.backing
    }

    pub fn is_readonly(&self) -> bool {
        self.readonly
    }

    pub fn check_writable(&self) -> Result<()> {
        if self.readonly {
            bail!(Readonly, "cannot write to read-only memory; copy() it first");
        }
        Ok(())
    }

    /// The memory space, if it is known yet.
    pub fn known_space(&self) -> Option<Space> {
        self.given_space.or_else(|| self.located_space.get().copied())
    }

    /// The memory space. `locate` is asked only while it is unknown.
    pub fn space_or_locate(&self, locate: impl FnOnce() -> Result<Space>) -> Result<Space> {
        if let Some(space) = self.known_space() {
            return Ok(space);
        }
        let space = locate()?;
        Ok(*self.located_space.get_or_init(|| space))
    }

    /// The stream slot, which all views share. It stays empty for plain host memory.
    pub fn order(&self) -> &OnceLock<Box<dyn StreamOrder>> {
        &self.order
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let weight = self.backing.weight(self.size);
        let backing = std::mem::replace(&mut self.backing, Backing::Nothing);
        match self.order.get() {
            _ if self.generation != fork::generation() => {
                std::mem::forget((backing, self.order.take()));
            }
            Some(order) => order.release(Box::new(|| nesting::free(backing))),
            None => nesting::free(backing),
        }
        if let Some(weight) = weight {
            EXTRA_WEIGHT.fetch_sub(weight.wrapping_sub(self.size), Relaxed);
        }
        LIVE_BYTES.fetch_sub(self.size, Relaxed);
        LIVE_ALLOCATIONS.fetch_sub(1, Relaxed);
    }
}
