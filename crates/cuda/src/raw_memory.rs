//! The driver's calls that allocate and free device, pinned and managed memory.

use std::ffi::c_void;
use std::ptr::null_mut;

use strided_core::{Result, Space};

use crate::driver::{call, sys};
use crate::{Device, Stream};

/// Memory that the driver gave. Whoever holds it must free it.
#[derive(Clone, Copy)]
pub struct RawMemory {
    pub address: usize,
    pub size: usize,
    /// Whether it can be freed in stream order.
    pub pooled: bool,
    pub space: Space,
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

    /// The driver waits for all work on the device, whatever memory it uses.
    ///
    /// # Safety
    /// No stream can still touch the memory, and nothing else frees it.
    pub unsafe fn free_now(self) {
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
