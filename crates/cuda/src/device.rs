//! Devices, and what is made once for each: the primary context and the pool.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::OnceLock;

use strided_core::{Result, Space, bail};
use sys::CUdevice_attribute::{self as Attribute, *};

use crate::context::Context;
use crate::driver::{call, sys, system};
use crate::lazy::Lazy;
use crate::limits::Limits;

/// The pool keeps freed memory up to this fraction of the device's. Keeping none would remap it
/// after every wait, and keeping all would starve the other libraries in the process.
const KEPT_FRACTION: usize = 8;

/// One GPU. Its primary context is retained on first use and never released.
#[derive(Default)]
pub struct Device {
    id: i32,
    context: Lazy<Context>,
    pool: Lazy<Option<usize>>,
    limits: Lazy<Limits>,
}

impl Device {
    /// The number of devices.
    pub fn count() -> Result<i32> {
        Ok(system()?.devices)
    }

    /// The major and minor version of CUDA that the driver supports.
    pub fn driver_version() -> Result<(i32, i32)> {
        Ok(system()?.version)
    }

    /// The device with this ordinal.
    pub fn get(id: i32) -> Result<&'static Self> {
        static DEVICES: OnceLock<Vec<Device>> = OnceLock::new();
        let count = Self::count()?;
        let make = || (0..count).map(|id| Self { id, ..Self::default() }).collect();
        match usize::try_from(id).ok().and_then(|index| DEVICES.get_or_init(make).get(index)) {
            Some(device) => Ok(device),
            None => bail!(Device, "there is no CUDA device {id}; use 0 to {}", count - 1),
        }
    }

    /// The ordinal of the calling thread's current device, as PyTorch and CuPy set it; else 0.
    pub(crate) fn current_id() -> i32 {
        let mut current = 0;
        // SAFETY: `current` is writable.
        if unsafe { call!(cuCtxGetDevice(&mut current)) }.is_err() {
            return 0;
        }
        let is_current = |&id: &i32| Self::get(id).and_then(Self::raw) == Ok(current);
        (0..Self::count().unwrap_or(0)).find(is_current).unwrap_or(0)
    }

    /// The device that serves a space. Host memory belongs to none, and gets the current one.
    pub fn of(space: Space) -> Result<&'static Self> {
        Self::get(device_id_of(space))
    }

    /// The ordinal.
    pub fn id(&self) -> i32 {
        self.id
    }

    /// The product name.
    pub fn name(&self) -> Result<String> {
        let mut name = [0_u8; 256];
        let device = self.raw()?;
        // SAFETY: `name` has room for 255 bytes and a terminator.
        unsafe { call!(cuDeviceGetName(name.as_mut_ptr().cast(), 255, device)) }?;
        Ok(CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into_owned())
    }

    /// The major and minor compute capability.
    pub fn compute_capability(&self) -> Result<(i32, i32)> {
        Ok((
            self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            self.attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ))
    }

    /// What a launch must keep within.
    pub fn limits(&self) -> Result<&Limits> {
        self.limits.get_or_make(|| Limits::read(|attribute| self.attribute(attribute)))
    }

    /// The free and the total bytes.
    pub fn memory_info(&self) -> Result<(usize, usize)> {
        let _entered = self.context()?.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the outputs are writable.
        unsafe { call!(cuMemGetInfo_v2(&mut free, &mut total)) }?;
        Ok((free, total))
    }

    fn raw(&self) -> Result<sys::CUdevice> {
        let mut device = 0;
        // SAFETY: `device` is writable.
        unsafe { call!(cuDeviceGet(&mut device, self.id)) }?;
        Ok(device)
    }

    pub(crate) fn attribute(&self, attribute: Attribute) -> Result<i32> {
        let (mut value, device) = (0, self.raw()?);
        // SAFETY: `value` is writable.
        unsafe { call!(cuDeviceGetAttribute(&mut value, attribute, device)) }?;
        Ok(value)
    }

    pub(crate) fn context(&self) -> Result<Context> {
        let retain = || {
            let (mut context, device) = (null_mut(), self.raw()?);
            // SAFETY: `context` is writable.
            unsafe { call!(cuDevicePrimaryCtxRetain(&mut context, device)) }?;
            Ok(Context::from_raw(context))
        };
        self.context.get_or_make(retain).copied()
    }

    /// The library's own pool, so that the default one keeps its settings. Some virtual GPUs and
    /// Windows in TCC mode have none.
    pub(crate) fn pool(&self) -> Result<Option<sys::CUmemoryPool>> {
        let pool = self.pool.get_or_make(|| {
            let supported = self.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
            supported.then(|| self.create_pool()).transpose()
        })?;
        Ok(pool.map(|pool| pool as sys::CUmemoryPool))
    }

    fn create_pool(&self) -> Result<usize> {
        let properties = sys::CUmemPoolProps {
            // "Pinned" is the driver's word for memory that does not migrate.
            allocType: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handleTypes: sys::CUmemAllocationHandleType::CU_MEM_HANDLE_TYPE_NONE,
            location: location_of(self.id),
            win32SecurityAttributes: null_mut(),
            reserved: [0; 64],
        };
        let _entered = self.context()?.enter()?;
        let threshold = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        let mut kept = (self.memory_info()?.1 / KEPT_FRACTION) as u64;
        let mut pool = null_mut();
        // SAFETY: the pointers are valid for the calls, and the threshold is a 64-bit value.
        unsafe {
            call!(cuMemPoolCreate(&mut pool, &properties))?;
            call!(cuMemPoolSetAttribute(pool, threshold, (&raw mut kept).cast()))
                .inspect_err(|_| drop(call!(cuMemPoolDestroy(pool))))?;
        }
        // A pool ignores `cuCtxEnablePeerAccess`. A device that is refused can still be copied to.
        for peer in (0..Self::count().unwrap_or(0)).filter(|&peer| peer != self.id) {
            let _ = self.open_pool_to(pool, peer);
        }
        Ok(pool as usize)
    }

    fn open_pool_to(&self, pool: sys::CUmemoryPool, peer: i32) -> Result<()> {
        let access = sys::CUmemAccessDesc {
            location: location_of(peer),
            flags: sys::CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
        };
        let (mut can_reach, from, to) = (0, Self::get(peer)?.raw()?, self.raw()?);
        // SAFETY: the pointers are valid for the calls, and the pool is alive.
        unsafe {
            call!(cuDeviceCanAccessPeer(&mut can_reach, from, to))?;
            if can_reach == 0 { Ok(()) } else { call!(cuMemPoolSetAccess(pool, &access, 1)) }
        }
    }
}

/// The ordinal of the device whose default streams serve a space.
pub fn device_id_of(space: Space) -> i32 {
    match space {
        Space::Device(id) | Space::Managed(id) => id,
        Space::Pinned | Space::Host => Device::current_id(),
    }
}

fn location_of(id: i32) -> sys::CUmemLocation {
    sys::CUmemLocation { type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id }
}
