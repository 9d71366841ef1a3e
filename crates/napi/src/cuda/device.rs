//! Bindings for devices and their memory.

use napi::Env;
use napi_derive::napi;
use strided_cuda::Device;

use crate::state::call;

#[napi(object)]
pub struct MemoryInfo {
    pub free: f64,
    pub total: f64,
}

#[napi(object)]
pub struct DeviceProperties {
    pub multiprocessor_count: u32,
    pub warp_size: u32,
    pub max_threads_per_block: u32,
    pub max_threads_per_multiprocessor: u32,
    pub max_block: (u32, u32, u32),
    pub max_grid: (u32, u32, u32),
    pub max_shared_bytes_per_block: u32,
    pub max_shared_bytes_per_multiprocessor: u32,
}

/// Throws the reason if CUDA is unavailable.
#[napi]
pub fn cuda_device_count(env: &Env) -> napi::Result<i32> {
    call(env, |_| Device::count())
}

#[napi]
pub fn cuda_driver_version(env: &Env) -> napi::Result<(i32, i32)> {
    call(env, |_| Device::driver_version())
}

#[napi]
pub fn cuda_device_name(env: &Env, id: i32) -> napi::Result<String> {
    call(env, |_| Device::get(id)?.name())
}

#[napi]
pub fn cuda_compute_capability(env: &Env, id: i32) -> napi::Result<(i32, i32)> {
    call(env, |_| Device::get(id)?.compute_capability())
}

#[napi]
pub fn cuda_device_properties(env: &Env, id: i32) -> napi::Result<DeviceProperties> {
    call(env, |_| {
        let limits = Device::get(id)?.limits()?;
        Ok(DeviceProperties {
            multiprocessor_count: limits.multiprocessors,
            warp_size: limits.warp_size,
            max_threads_per_block: limits.threads_per_block,
            max_threads_per_multiprocessor: limits.threads_per_multiprocessor,
            max_block: limits.block.into(),
            max_grid: limits.grid.into(),
            max_shared_bytes_per_block: limits.shared_bytes_per_block,
            max_shared_bytes_per_multiprocessor: limits.shared_bytes_per_multiprocessor,
        })
    })
}

#[napi]
pub fn cuda_memory_info(env: &Env, id: i32) -> napi::Result<MemoryInfo> {
    call(env, |_| {
        let (free, total) = Device::get(id)?.memory_info()?;
        Ok(MemoryInfo { free: free as f64, total: total as f64 })
    })
}

#[napi]
pub fn cuda_device_synchronize(env: &Env, id: i32) -> napi::Result<()> {
    call(env, |_| strided_cuda::synchronize(Device::get(id)?))
}

#[napi]
pub fn cuda_trim(env: &Env, id: i32) -> napi::Result<()> {
    call(env, |_| strided_cuda::trim(Device::get(id)?))
}

#[napi]
pub fn cuda_trim_pinned(env: &Env) -> napi::Result<()> {
    call(env, |_| strided_cuda::availability().map(|()| strided_cuda::trim_pinned()))
}
