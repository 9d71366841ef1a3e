//! Allocating device, pinned and managed memory, and asking where a pointer lives.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Arc;

use strided_core::{Allocation, Backing, Code, DriverMemory, Error, Result, Space, host};
use sys::CUpointer_attribute::{self as Attribute, *};

use crate::background::{self, Queue};
use crate::driver::{Status, call, loaded, sys};
use crate::order::attach;
use crate::release::{Freeing, start_postponed};
use crate::{Device, Stream, availability, pinned};

/// Memory that the driver gave. Whoever holds it must free it.
#[derive(Clone, Copy)]
pub struct RawMemory {
    pub address: usize,
    pub size: usize,
    /// Whether it can be freed in stream order.
    pub pooled: bool,
    space: Space,
    device: &'static Device,
}

impl RawMemory {
    /// Allocates with `device`'s context. Pool memory is usable only in the order of `stream`.
    pub fn new(
        space: Space,
        size: usize,
        device: &'static Device,
        stream: &Stream,
    ) -> Result<Self> {
        if let Some(block) = (space == Space::Pinned).then(|| pinned::take(size)).flatten() {
            return Ok(block);
        }
        let is_full = |error: &Error| error.code == Code::OutOfMemory;
        let mut result = Self::attempt(space, size, device, stream);
        if result.as_ref().is_err_and(is_full) {
            device.trim()?;
            result = Self::attempt(space, size, device, stream);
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

    fn attempt(
        space: Space,
        size: usize,
        device: &'static Device,
        stream: &Stream,
    ) -> Result<Self> {
        let pool = if let Space::Device(_) = space { device.pool()? } else { None };
        // A default stream's handle means nothing without its own context.
        let context = if pool.is_some() { stream.context()? } else { device.context()? };
        let _entered = context.enter()?;
        let (mut address, mut pinned) = (0, null_mut());
        let global = sys::CUmemAttach_flags::CU_MEM_ATTACH_GLOBAL as u32;
        // SAFETY: the outputs are writable, and the handles are alive.
        unsafe {
            match (space, pool) {
                (_, Some(pool)) => {
                    call!(cuMemAllocFromPoolAsync(&mut address, size, pool, stream.raw()))
                }
                (Space::Device(_), _) => call!(cuMemAlloc_v2(&mut address, size)),
                (Space::Managed(_), _) => call!(cuMemAllocManaged(&mut address, size, global)),
                _ => call!(cuMemHostAlloc(&mut pinned, size, sys::CU_MEMHOSTALLOC_PORTABLE)),
            }
        }?;
        let address = if pinned.is_null() { address as usize } else { pinned as usize };
        Ok(Self { address, size, pooled: pool.is_some(), space, device })
    }

    /// Gives the memory up without waiting.
    ///
    /// # Safety
    /// No stream can still touch the memory, and nothing else frees it.
    pub unsafe fn free(self) {
        let unwanted = if self.space == Space::Pinned { pinned::keep(self) } else { vec![self] };
        for memory in unwanted {
            // SAFETY: the caller's promise, which also held for each block that was kept.
            background::submit(Queue::Frees, move || unsafe { memory.free_now() });
        }
    }

    /// The driver waits for all work on the device, whatever memory it uses.
    ///
    /// # Safety
    /// As for [`Self::free`].
    unsafe fn free_now(self) {
        let _entered = self.device.context().and_then(|context| context.enter());
        // SAFETY: the caller's promise. `cuMemFree` also takes pool memory.
        let _ = unsafe {
            match self.space {
                Space::Pinned => call!(cuMemFreeHost(self.address as *mut c_void)),
                _ => call!(cuMemFree_v2(self.address as u64)),
            }
        };
    }

    /// # Safety
    /// The memory is pooled, all its uses are ordered before `stream`, and nothing else frees it.
    pub unsafe fn free_on(self, stream: &Stream) -> Result<()> {
        let _entered = stream.context()?.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(cuMemFreeAsync(self.address as u64, stream.raw())) }
    }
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
        unsafe { RawMemory::free(*self) }
    }
}

fn describe(space: Space) -> String {
    match space {
        Space::Device(id) => format!("memory on CUDA device {id}"),
        Space::Managed(_) => "managed memory".into(),
        Space::Pinned | Space::Host => "pinned memory".into(),
    }
}

/// The ordinal of the device whose default streams serve a space.
pub fn device_id_of(space: Space) -> i32 {
    match space {
        Space::Device(id) | Space::Managed(id) => id,
        Space::Pinned | Space::Host => Device::current_id(),
    }
}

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
    let memory = RawMemory::new(space, size, device, &stream)?;
    // SAFETY: the memory stays valid until the release, which the order holds back until no stream
    // can touch it.
    let allocation = unsafe {
        Allocation::new(memory.address, size, false, Some(space), Backing::Driver(Box::new(memory)))
    };
    let freeing = if memory.pooled { Freeing::InStreamOrder(memory) } else { Freeing::Background };
    attach(&allocation, stream, freeing);
    Ok(allocation)
}

/// Where an allocation lives. The driver is asked at most once; with none, it is host memory.
pub fn space_of(allocation: &Allocation) -> Result<Space> {
    allocation.space_or_locate(|| match (allocation.address(), allocation.size()) {
        (0, _) | (_, 0) => Ok(Space::Host),
        (address, _) => locate(address),
    })
}

fn locate(address: usize) -> Result<Space> {
    const HOST: u64 = sys::CUmemorytype::CU_MEMORYTYPE_HOST as u64;
    let asked = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,
    ];
    let Some([kind, managed, ordinal, on_host]) = attributes(address, asked)? else {
        return Ok(Space::Host);
    };
    // The ordinal is a signed 32-bit value, and negative where no device applies.
    let id = (ordinal as i32).max(0);
    Ok(match kind {
        _ if managed != 0 => Space::Managed(id),
        0 => Space::Host,
        // Registered memory can have a separate address for devices, which the host cannot read.
        HOST if on_host == 0 || on_host == address as u64 => Space::Pinned,
        _ => Space::Device(id),
    })
}

/// Whether the addresses lie in one block of host memory that the driver has pinned.
pub fn is_page_locked(span: Range<usize>) -> Result<bool> {
    let asked = [CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE];
    let holds =
        |[start, size]: [u64; 2]| start <= span.start as u64 && span.end as u64 <= start + size;
    Ok(locate(span.start)? == Space::Pinned && attributes(span.start, asked)?.is_some_and(holds))
}

/// Gives `None` if the process can hold no CUDA memory. That needs no `cuInit`, which is slow and
/// would stop a forked child from using CUDA.
fn attributes<const N: usize>(
    address: usize,
    mut asked: [Attribute; N],
) -> Result<Option<[u64; N]>> {
    let Ok(api) = loaded() else { return Ok(None) };
    // The header leaves some widths unstated, so each answer gets eight zeroed bytes.
    let mut answers = [0_u64; N];
    let mut slots = answers.each_mut().map(|answer| (&raw mut *answer).cast::<c_void>());
    let (asked, slots) = (asked.as_mut_ptr(), slots.as_mut_ptr());
    // SAFETY: there is one writable slot for each attribute, and the address is not dereferenced.
    match unsafe { (api.cuPointerGetAttributes)(N as u32, asked, slots, address as u64) } {
        Status::SUCCESS => Ok(Some(answers)),
        Status::NOT_INITIALIZED => Ok(None),
        _ if availability().is_err() => Ok(None),
        status => status.check("cuPointerGetAttributes").map(|()| None),
    }
}
