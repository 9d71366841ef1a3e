//! Locks that keep the writers of a file apart. The system ends one when its process dies.

use std::fs::File;

/// Takes the lock, or gives it up. It is false if another open file holds it. A file system that has
/// no locks grants every one.
#[cfg(unix)]
pub fn set_locked(file: &File, is_locked: bool) -> bool {
    let operation = if is_locked { libc::LOCK_EX | libc::LOCK_NB } else { libc::LOCK_UN };
    // SAFETY: the file is open.
    let is_done = unsafe { libc::flock(std::os::fd::AsRawFd::as_raw_fd(file), operation) } == 0;
    is_done || std::io::Error::last_os_error().kind() != std::io::ErrorKind::WouldBlock
}

/// Windows refuses reads of a locked byte, so the byte is one that no file reaches.
#[cfg(windows)]
pub fn set_locked(file: &File, is_locked: bool) -> bool {
    use windows_sys::Win32::Foundation::{ERROR_LOCK_VIOLATION, GetLastError};
    use windows_sys::Win32::Storage::FileSystem::{LockFile, UnlockFile};

    let change = if is_locked { LockFile } else { UnlockFile };
    let handle = std::os::windows::io::AsRawHandle::as_raw_handle(file);
    // SAFETY: the file is open.
    unsafe { change(handle, 0, 1 << 30, 1, 0) != 0 || GetLastError() != ERROR_LOCK_VIOLATION }
}
