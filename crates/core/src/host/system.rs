//! What host allocation asks of the operating system.

/// Memory plus swap, in bytes.
#[cfg(target_os = "linux")]
pub fn total_memory() -> usize {
    // SAFETY: all zeros is a valid `sysinfo`.
    let mut info: libc::sysinfo = unsafe { std::mem::zeroed() };
    // SAFETY: `info` is writable.
    if unsafe { libc::sysinfo(&mut info) } != 0 {
        return usize::MAX;
    }
    (info.totalram as usize + info.totalswap as usize).saturating_mul(info.mem_unit as usize)
}

/// Huge pages cut the page faults of a fresh block 512-fold.
#[cfg(target_os = "linux")]
pub fn prefer_huge_pages(address: usize, size: usize) {
    // SAFETY: the advice changes no contents, and a refusal is harmless.
    unsafe { libc::madvise(address as *mut _, size, libc::MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
pub fn total_memory() -> usize {
    usize::MAX
}

#[cfg(not(target_os = "linux"))]
pub fn prefer_huge_pages(_address: usize, _size: usize) {}
