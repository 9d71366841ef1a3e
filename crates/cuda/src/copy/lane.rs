//! The stream that a copy runs on, with the waits before and after it.

use strided_core::{Result, Space};

use crate::context::Context;
use crate::memory::RawMemory;
use crate::order::Order;
use crate::{Device, Ordering, Stream};

/// A stream of a device's primary context.
pub struct Lane {
    pub device: &'static Device,
    pub context: Context,
    pub stream: Stream,
}

impl Lane {
    /// The device's legacy stream.
    pub fn legacy(device: &'static Device) -> Result<Self> {
        Ok(Self { device, context: device.context()?, stream: device.default_stream() })
    }

    /// Runs `work` on `device`, with its context current, after the pending work on both
    /// allocations and before their later work. The first allocation gives the default stream.
    pub fn run(
        device: &'static Device,
        orders: [Option<&Order>; 2],
        ordering: &Ordering,
        blocking: bool,
        work: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let mut lane = Self::legacy(device)?;
        let _entered = lane.context.enter()?;
        let wanted = match ordering {
            Ordering::On(stream) => stream.on_device(device.id()),
            _ => orders[0].map_or_else(|| lane.stream.clone(), Order::stream),
        };
        // A stream of another context cannot launch here, so it is joined instead.
        if wanted.context()? == lane.context {
            lane.stream = wanted.clone();
        }
        let stream = &lane.stream;
        let ordered = !matches!(ordering, Ordering::Unordered);
        let orders = || orders.into_iter().flatten();
        stream.wait(&wanted)?;
        orders().try_for_each(|order| match ordered {
            true => stream.wait(&order.stream()),
            // The caller answers for the data, but the memory must still outlive the copy.
            false => order.add_user(stream),
        })?;
        let finish = || {
            if blocking {
                return stream.synchronize();
            }
            wanted.wait(stream)?;
            orders().filter(|_| ordered).try_for_each(|order| order.follow(stream))
        };
        work(&lane).and_then(|()| finish()).inspect_err(|_| lane.settle())
    }

    /// After a failure, waits out the work that was queued, since nothing else is ordered after it.
    pub fn settle(&self) {
        let _ = self.stream.synchronize().or_else(|_| self.context.synchronize());
    }

    /// Device memory for the use of this lane alone.
    pub fn scratch(&self, size: usize) -> Result<Scratch<'_>> {
        let space = Space::Device(self.device.id());
        let memory = RawMemory::new(space, size, self.device, &self.stream)?;
        Ok(Scratch { lane: self, memory })
    }
}

/// Device memory that is freed after the work on its lane.
pub struct Scratch<'a> {
    lane: &'a Lane,
    memory: RawMemory,
}

impl Scratch<'_> {
    pub fn address(&self) -> usize {
        self.memory.address
    }
}

impl Drop for Scratch<'_> {
    fn drop(&mut self) {
        // SAFETY: every use is ordered before the lane, and the memory is freed one way only.
        unsafe {
            if !(self.memory.pooled && self.memory.free_on(&self.lane.stream).is_ok()) {
                self.lane.settle();
                self.memory.free();
            }
        }
    }
}
