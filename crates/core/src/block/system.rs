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

/// The bytes that `malloc` has handed out, to every library; 0 where it cannot be asked.
///
/// glibc keeps freed memory resident, so garbage can fill it again with no growth of the process.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn malloc_bytes() -> usize {
    // It is looked up, because glibc has it only from 2.33.
    // SAFETY: the name is a C string, and the symbol has this signature.
    let info = unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"mallinfo2".as_ptr());
        std::mem::transmute::<*mut libc::c_void, Option<extern "C" fn() -> libc::mallinfo2>>(symbol)
    };
    info.map(|info| info()).map_or(0, |info| info.uordblks + info.hblkhd)
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn malloc_bytes() -> usize {
    0
}

/// Has `malloc` keep what a sweep frees, where it would give it back and fault it in again.
///
/// glibc keeps twice the size of the largest mapped block, under 32 MiB, that has been freed. So this
/// does what freeing one large array does, and unlike `mallopt` it overrides no setting of the user's.
pub fn expect_batches_of_frees() {
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        let mut block = Vec::<u8>::new();
        // Without room for it there is nothing to keep.
        let _ = block.try_reserve_exact(30 << 20);
        std::hint::black_box(block);
    }
}
