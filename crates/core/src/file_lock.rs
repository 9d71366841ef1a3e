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

/// Whether some program has the file open in a way that forbids a rename, as only Windows lets it.
#[cfg(unix)]
pub fn is_kept_in_place(_: &str) -> bool {
    false
}

#[cfg(windows)]
pub fn is_kept_in_place(path: &str) -> bool {
    use std::os::windows::fs::OpenOptionsExt;

    use windows_sys::Win32::Foundation::ERROR_SHARING_VIOLATION;
    use windows_sys::Win32::Storage::FileSystem::DELETE;

    // A rename needs this right. Asking for it changes nothing.
    let opened = File::options().access_mode(DELETE).open(path);
    opened.is_err_and(|error| error.raw_os_error() == Some(ERROR_SHARING_VIOLATION as i32))
}
