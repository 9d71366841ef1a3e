//! What a launch on a device must keep within.

use strided_core::Result;

use crate::driver::sys::CUdevice_attribute::{self as Attribute, *};

pub struct Limits {
    pub multiprocessors: u32,
    pub warp_size: u32,
    pub threads_per_block: u32,
    pub threads_per_multiprocessor: u32,
    pub block: [u32; 3],
    pub grid: [u32; 3],
    /// For a kernel that has asked for more than the default.
    pub shared_bytes_per_block: u32,
    pub shared_bytes_per_multiprocessor: u32,
}

impl Limits {
    /// `ask` gives an attribute of the device.
    pub(crate) fn read(ask: impl Fn(Attribute) -> Result<i32>) -> Result<Self> {
        let get = |attribute| ask(attribute).map(|value| value as u32);
        Ok(Self {
            multiprocessors: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            warp_size: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
            threads_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            threads_per_multiprocessor: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?,
            block: [
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ],
            grid: [
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ],
            // Devices that allow no more than the default may answer 0 to the first.
            shared_bytes_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                .max(get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?),
            shared_bytes_per_multiprocessor: get(
                CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            )?,
        })
    }
}
