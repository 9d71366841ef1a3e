//! Facts about the process.

use napi_derive::napi;

/// The version of all that passes between this addon and its packages.
#[napi]
pub fn protocol() -> u32 {
    strided_boundary::PROTOCOL
}

#[napi(object)]
pub struct MemoryStats {
    pub allocations: f64,
    pub bytes: f64,
}

#[napi]
pub fn memory_stats() -> MemoryStats {
    let stats = strided_core::stats();
    MemoryStats { allocations: stats.allocations as f64, bytes: stats.bytes as f64 }
}

#[napi]
pub fn thread_count() -> u32 {
    strided_copy::thread_count() as u32
}

#[napi]
pub fn instruction_set() -> &'static str {
    strided_copy::instruction_set()
}
