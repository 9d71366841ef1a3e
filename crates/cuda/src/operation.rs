//! Work on any number of allocations, ordered after their pending work and before their later work.

use smallvec::SmallVec;
use strided_core::{Allocation, Result, Space};

use crate::context::Context;
use crate::device::device_id_of;
use crate::order::Order;
use crate::raw_memory::RawMemory;
use crate::release::start_postponed;
use crate::{Device, Ordering, Stream, memory, prepare_host_access, space_of};

/// A stream of a device's primary context, on which one operation queues its work.
pub struct Operation {
    pub device: &'static Device,
    pub(crate) context: Context,
    pub stream: Stream,
}

impl Operation {
    /// On the device's legacy stream, and ordered with nothing.
    pub(crate) fn legacy(device: &'static Device) -> Result<Self> {
        let stream = Stream::LEGACY.on_device(device.id());
        Ok(Self { device, context: device.context()?, stream })
    }

    /// Runs `work` on `device`, with its context current, after the pending work on every operand
    /// and before their later work. No operand is freed until what `work` queues has ended.
    ///
    /// The first operand that a GPU can reach gives the default stream. One may be listed twice.
    pub fn run<'a>(
        device: &'static Device,
        operands: impl IntoIterator<Item = &'a Allocation>,
        ordering: &Ordering,
        blocking: bool,
        work: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        let orders = operands.into_iter().filter_map(|operand| Order::of(operand).transpose());
        let orders: SmallVec<[&Order; 4]> = orders.collect::<Result<_>>()?;
        start_postponed();
        let mut operation = Self::legacy(device)?;
        let _entered = operation.context.enter()?;
        let wanted = match ordering {
            Ordering::On(stream) => stream.on_device(device.id()),
            _ => orders.first().map_or_else(|| operation.stream.clone(), |order| order.stream()),
        };
        // A stream of another context cannot launch here, so it is joined instead.
        if wanted.context()? == operation.context {
            operation.stream = wanted.clone();
        }
        let stream = &operation.stream;
        let ordered = !matches!(ordering, Ordering::Unordered);
        stream.wait(&wanted)?;
        orders.iter().try_for_each(|order| match ordered {
            true => stream.wait(&order.stream()),
            // The caller answers for the data, but the memory must still outlive the work.
            false => order.add_user(stream),
        })?;
        let finish = || {
            if blocking {
                return stream.synchronize();
            }
            wanted.wait(stream)?;
            orders.iter().filter(|_| ordered).try_for_each(|order| order.follow(stream))
        };
        work(&operation).and_then(|()| finish()).inspect_err(|_| operation.wait_after_failure())
    }

    /// Waits out the work that was queued, since nothing else is ordered after it.
    pub(crate) fn wait_after_failure(&self) {
        let _ = self.stream.synchronize().or_else(|_| self.context.synchronize());
    }

    /// Device memory for the use of this operation alone.
    pub(crate) fn temporary(&self, size: usize) -> Result<Temporary<'_>> {
        let space = Space::Device(self.device.id());
        let memory = memory::obtain(space, size, self.device, &self.stream)?;
        Ok(Temporary { operation: self, memory })
    }
}

/// Blocks until the CPU may take the place of a stream in touching every operand.
pub fn wait_on_host<'a>(
    operands: impl IntoIterator<Item = &'a Allocation>,
    ordering: &Ordering,
) -> Result<()> {
    for operand in operands {
        let space = space_of(operand)?;
        if !space.is_device_accessible() || matches!(ordering, Ordering::Unordered) {
            continue;
        }
        if let Ordering::On(stream) = ordering {
            stream.on_device(device_id_of(space)).synchronize()?;
        }
        prepare_host_access(operand)?;
    }
    Ok(())
}

/// Device memory that is freed after its operation's work.
pub struct Temporary<'a> {
    operation: &'a Operation,
    memory: RawMemory,
}

impl Temporary<'_> {
    pub fn address(&self) -> usize {
        self.memory.address
    }
}

impl Drop for Temporary<'_> {
    fn drop(&mut self) {
        // SAFETY: every use is ordered before the operation's stream, and the memory is freed one
        // way only.
        unsafe {
            if !(self.memory.pooled && self.memory.free_on(&self.operation.stream).is_ok()) {
                self.operation.wait_after_failure();
                memory::free(self.memory);
            }
        }
    }
}
