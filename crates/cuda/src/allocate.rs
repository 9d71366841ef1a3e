//! New allocations in any space.

use std::sync::Arc;

use strided_core::{Allocation, Backing, Result, Space, host};

use crate::order::attach;
use crate::release::{Freeing, start_postponed};
use crate::{Device, Stream, memory};

/// Allocates `size` uninitialised bytes, ordered on `stream` or else on the legacy stream.
pub fn allocate(space: Space, size: usize, stream: Option<Stream>) -> Result<Arc<Allocation>> {
    if space == Space::Host {
        return host::allocate(size, false);
    }
    let device = Device::of(space)?;
    if size == 0 {
        // SAFETY: there are no bytes to keep valid. The driver refuses this size.
        return Ok(unsafe { Allocation::new(0, 0, false, Some(space), Backing::Nothing) });
    }
    let stream = stream.unwrap_or(Stream::LEGACY).on_device(device.id());
    stream.context()?;
    start_postponed();
    let memory = memory::obtain(space, size, device, &stream)?;
    // SAFETY: the memory stays valid until the release, which the order holds back until no stream
    // can touch it.
    let allocation = unsafe {
        Allocation::new(memory.address, size, false, Some(space), Backing::Driver(Box::new(memory)))
    };
    let freeing = if memory.pooled { Freeing::InStreamOrder(memory) } else { Freeing::Background };
    attach(&allocation, stream, freeing);
    Ok(allocation)
}
