//! One thread's means of running kernels.

use super::buffer::split_destination;
use crate::cpu::Cpu;
use crate::kernels::cursor::Cursor;
use crate::kernels::{channels, fetched, fill, items, planes, shuffle, stream};
use crate::lanes::{CACHE_LINE, Lanes, fence, with_lanes};
use crate::plan::Plan;
use crate::strategy::{Kernel, Stores};

/// Its methods have the kernels' duties. Dropping it makes its streaming stores visible.
pub struct Worker<'a> {
    pub cpu: &'a Cpu,
    masks: shuffle::Cache,
    has_streamed: bool,
}

impl<'a> Worker<'a> {
    #[inline]
    pub fn new(cpu: &'a Cpu) -> Self {
        Self { cpu, masks: shuffle::Cache::default(), has_streamed: false }
    }

    /// Runs a plan that is in the cache, with the kernel that suits it.
    pub unsafe fn copy(&mut self, plan: &Plan) {
        // SAFETY: the caller's duties are the same.
        unsafe { self.store(plan, Stores::Cached, None) }
    }

    /// Like [`Self::copy`], with other stores. It may fetch the source of `next` as it goes.
    pub unsafe fn store(&mut self, plan: &Plan, stores: Stores, next: Option<&Plan>) {
        // SAFETY: the caller's duties are the same.
        unsafe { self.run(&Kernel::choose(plan, stores, self.cpu), plan, next) }
    }

    /// Runs the kernel that was chosen for this plan and CPU.
    #[inline]
    pub unsafe fn run(&mut self, kernel: &Kernel, plan: &Plan, next: Option<&Plan>) {
        let at = Cursor::start(plan);
        // SAFETY: the caller's duties are each kernel's.
        unsafe {
            match *kernel {
                Kernel::Nothing => (),
                Kernel::Memcpy => at.dst.copy_from_nonoverlapping(at.src, plan.itemsize),
                Kernel::Gather => items::copy(plan),
                Kernel::Fill => fill::fill(plan),
                Kernel::Interleave => channels::interleave(plan),
                Kernel::Deinterleave { axis } => channels::deinterleave(plan, axis),
                _ => with_lanes!(self.cpu.isa, V => self.run_with::<V>(kernel, plan, next)),
            }
        }
    }

    unsafe fn run_with<V: Lanes>(&mut self, kernel: &Kernel, plan: &Plan, next: Option<&Plan>) {
        self.has_streamed |= kernel.streams();
        // SAFETY: the caller's duties are each kernel's, and the fence follows on drop.
        unsafe {
            match *kernel {
                Kernel::Transpose(ref panels) => panels.copy::<V>(plan, 1),
                Kernel::Split { axis } => planes::split::<V>(plan, axis),
                Kernel::Join { streams } => planes::join::<V>(plan, streams),
                Kernel::Shuffle { groups, streams } => {
                    shuffle::copy::<V>(plan, groups, &mut self.masks, streams)
                }
                Kernel::Fetched { streams: false } => fetched::copy::<V, false>(plan),
                Kernel::Fetched { streams: true } => fetched::copy::<V, true>(plan),
                Kernel::StreamedWords => stream::copy(plan, next, stream::words),
                Kernel::StreamedLines => stream::copy(plan, next, stream::lines::<V>),
                _ => unreachable!("{kernel:?} needs no vectors"),
            }
        }
    }

    /// Has `produce` write a tile to `buffer` instead of its destination, and then writes it out in
    /// whole runs. The buffer must have [`super::buffer_size`] for the tile.
    pub unsafe fn buffered(
        &mut self,
        tile: &mut Plan,
        buffer: *mut u8,
        stores: Stores,
        next: Option<&Plan>,
        produce: impl FnOnce(&mut Self, &mut Plan),
    ) {
        let out = split_destination(tile, buffer as usize);
        if stores == Stores::Streamed && out.itemsize >= CACHE_LINE {
            stream::prefetch_edges(&out);
        }
        produce(self, tile);
        // SAFETY: `out` goes from the buffer, which is now filled, to the tile's destination.
        unsafe { self.run(&Kernel::for_buffer(&out, stores, self.cpu), &out, next) }
    }
}

impl Drop for Worker<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.has_streamed {
            fence();
        }
    }
}
