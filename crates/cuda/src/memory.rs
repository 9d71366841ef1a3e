//! Getting memory and giving it up: pinned blocks are reused, and a full device is trimmed.

use strided_core::{Code, DriverMemory, Error, Result, Space};

use crate::background::{self, Queue};
use crate::driver::call;
use crate::raw_memory::RawMemory;
use crate::release::{start_postponed, synchronize};
use crate::{Device, Stream, pinned};

/// Like [`RawMemory::new`], but takes a kept block if one fits, and makes room if there is none.
pub fn obtain(
    space: Space,
    size: usize,
    device: &'static Device,
    stream: &Stream,
) -> Result<RawMemory> {
    if let Some(block) = (space == Space::Pinned).then(|| pinned::take(size)).flatten() {
        return Ok(block);
    }
    let is_full = |error: &Error| error.code == Code::OutOfMemory;
    let mut result = RawMemory::new(space, size, device, stream);
    if result.as_ref().is_err_and(is_full) {
        trim(device)?;
        result = RawMemory::new(space, size, device, stream);
    }
    result.map_err(|mut error| {
        if is_full(&error) {
            error.message = format!(
                "cannot allocate {size} bytes of {} ({}); close() unused arrays",
                describe(space),
                error.message
            );
        }
        error
    })
}

/// Gives the memory up without waiting.
///
/// # Safety
/// No stream can still touch the memory, and nothing else frees it.
pub unsafe fn free(memory: RawMemory) {
    let unwanted = if memory.space == Space::Pinned { pinned::keep(memory) } else { vec![memory] };
    for memory in unwanted {
        // SAFETY: the caller's promise, which also held for each block that was kept.
        background::submit(Queue::Frees, move || unsafe { memory.free_now() });
    }
}

/// Finishes the pending frees, and gives unused pool and pinned memory back to the system.
pub fn trim(device: &Device) -> Result<()> {
    synchronize(device)?;
    trim_pinned();
    let Some(pool) = device.pool()? else { return Ok(()) };
    let _entered = device.context()?.enter()?;
    // SAFETY: the pool is never destroyed.
    unsafe { call!(cuMemPoolTrimTo(pool, 0)) }
}

/// Gives the pinned blocks that are kept for reuse back to the system, once pending frees have ended.
pub fn trim_pinned() {
    start_postponed();
    background::wait_for_releases();
    // SAFETY: no stream can touch a block that was kept, and the cache has given it up.
    pinned::take_all().into_iter().for_each(|block| unsafe { block.free_now() });
}

impl DriverMemory for RawMemory {
    fn free(self: Box<Self>) {
        // SAFETY: only the allocation that it backs calls this, once, when its order allows.
        unsafe { free(*self) }
    }
}

fn describe(space: Space) -> String {
    match space {
        Space::Device(id) => format!("memory on CUDA device {id}"),
        Space::Managed(_) => "managed memory".into(),
        Space::Pinned | Space::Host => "pinned memory".into(),
    }
}
