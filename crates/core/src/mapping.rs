//! Files as memory.

use std::fs::File;
use std::sync::Arc;

use memmap2::{MmapOptions, MmapRaw};

use crate::written::Written;
use crate::{Allocation, Backing, Error, Result, Space, host};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    /// Writes reach the file.
    Write,
    CopyOnWrite,
}

/// Maps the first `size` bytes of a file, which need not stay open.
///
/// # Safety
/// Nothing cuts the file short while the allocation lives.
pub unsafe fn map_file(file: &File, size: usize, mode: Mode) -> Result<Arc<Allocation>> {
    if size == 0 {
        return host::allocate(0, false);
    }
    let mut options = MmapOptions::new();
    options.len(size).no_reserve_swap();
    let mapped = match mode {
        Mode::Write => options.map_raw(file).and_then(|raw| Ok((raw, Some(Written::new(file)?)))),
        // Even for reading: PyTorch writes through the read-only flag, which must not be a crash.
        // SAFETY: the caller's promise.
        _ => unsafe { options.map_copy(file) }.map(|copy| (MmapRaw::from(copy), None)),
    };
    let (mapping, written) = match mapped {
        Ok(mapped) => mapped,
        Err(error) => {
            let message = format!("cannot map {size} bytes: {error}");
            return Err(Error::new(Error::code_of(&error), message));
        }
    };
    let (address, readonly) = (mapping.as_mut_ptr() as usize, mode == Mode::Read);
    // SAFETY: the mapping holds `size` writable bytes, given the caller's promise.
    Ok(unsafe {
        Allocation::new(address, size, readonly, Some(Space::Host), Backing::File(mapping, written))
    })
}

/// Asks for room for `size` bytes before they are written. It is a hint, which spares ext4 finding
/// room page by page, and writing the file out when it replaces another.
pub fn reserve(_file: &File, _size: usize) {
    #[cfg(target_os = "linux")]
    // SAFETY: the file is open.
    unsafe {
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(_file);
        libc::fallocate(descriptor, libc::FALLOC_FL_KEEP_SIZE, 0, _size as _);
    }
}
