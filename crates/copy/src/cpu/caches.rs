//! The sizes of the data caches.

/// In bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Caches {
    pub first: usize,
    pub second: usize,
    pub last: usize,
}

impl Caches {
    pub fn detect() -> Self {
        Self::from_levels(size_of_level)
    }

    /// A virtual machine may hide a level or make one up, so each is held to what real CPUs have.
    pub fn from_levels(size: impl Fn(u8) -> Option<usize>) -> Self {
        let level =
            |level, usual: usize, least, most| size(level).unwrap_or(usual).clamp(least, most);
        let second = level(2, 512 << 10, 256 << 10, 16 << 20);
        Self {
            first: level(1, 32 << 10, 16 << 10, 64 << 10),
            second,
            last: level(3, 16 << 20, 2 * second, 1 << 30),
        }
    }
}

#[cfg(target_arch = "x86_64")]
fn size_of_level(level: u8) -> Option<usize> {
    use raw_cpuid::{CacheType, CpuId};
    let cache = CpuId::new()
        .get_cache_parameters()?
        .find(|cache| cache.level() == level && cache.cache_type() != CacheType::Instruction)?;
    let line = cache.coherency_line_size() * cache.physical_line_partitions();
    line.checked_mul(cache.associativity())?.checked_mul(cache.sets())
}

/// Only Linux says, and it lists a level's data cache before that for instructions.
#[cfg(not(target_arch = "x86_64"))]
fn size_of_level(level: u8) -> Option<usize> {
    let number = |index: usize, name: &str| {
        let path = format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{name}");
        std::fs::read_to_string(path).ok()?.trim().trim_end_matches('K').parse::<usize>().ok()
    };
    let index = (0..4).find(|&index| number(index, "level") == Some(level.into()))?;
    number(index, "size")?.checked_mul(1024)
}
