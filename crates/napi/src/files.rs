//! Bindings for files that Node has opened.

use std::fs::File;
use std::mem::ManuallyDrop;

use napi::Env;
use napi_derive::napi;
use strided_core::mapping::{self, Mode};
use strided_core::{Result, bail, file_lock, written};

use crate::handles::Handle;
use crate::js::count;
use crate::state::call;

/// Maps the first `size` bytes of a file that Node has opened.
#[napi(ts_args_type = "descriptor: number, size: number, mode: 'read' | 'write' | 'copy-on-write'")]
pub fn map_file(env: &Env, descriptor: u32, size: f64, mode: String) -> napi::Result<Handle> {
    call(env, |state| {
        let mode = match mode.as_str() {
            "read" => Mode::Read,
            "write" => Mode::Write,
            "copy-on-write" => Mode::CopyOnWrite,
            _ => bail!(Argument, "there is no mode {mode}"),
        };
        let file = borrow_file(descriptor as i32)?;
        // SAFETY: the docs list a file that is cut short among the ways to crash.
        state.insert(unsafe { mapping::map_file(&file, count(size)?, mode) }?)
    })
}

/// Asks for room for `size` bytes in a file.
#[napi]
pub fn reserve_file(env: &Env, descriptor: u32, size: f64) -> napi::Result<()> {
    call(env, |_| {
        mapping::reserve(&*borrow_file(descriptor as i32)?, count(size)?);
        Ok(())
    })
}

/// Takes a file's lock, or gives it up. It is false if another holds it.
#[napi]
pub fn lock_file(env: &Env, descriptor: u32, is_locked: bool) -> napi::Result<bool> {
    call(env, |_| Ok(file_lock::set_locked(&*borrow_file(descriptor as i32)?, is_locked)))
}

/// Whether any thread has mapped the file with `mapFile`, for writing.
#[napi]
pub fn is_file_mapped_for_writing(env: &Env, descriptor: u32) -> napi::Result<bool> {
    call(env, |_| Ok(written::is_mapped_for_writing(&*borrow_file(descriptor as i32)?)))
}

/// Whether some program has the file open in a way that forbids a rename.
#[napi]
pub fn is_file_kept_in_place(path: String) -> bool {
    file_lock::is_kept_in_place(&path)
}

/// Whether the rename succeeded. Unlike Node's, on Windows it replaces an open file, where the file
/// system can.
#[napi]
pub fn rename_over_open_file(from: String, to: String) -> bool {
    std::fs::rename(from, to).is_ok()
}

#[cfg(unix)]
pub fn borrow_file(descriptor: i32) -> Result<ManuallyDrop<File>> {
    // SAFETY: the file is never closed from here, and the system checks the descriptor.
    Ok(ManuallyDrop::new(unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor) }))
}

/// Node's descriptors are those of its own C runtime, so only its libuv knows their handles.
#[cfg(windows)]
pub fn borrow_file(descriptor: i32) -> Result<ManuallyDrop<File>> {
    use std::os::windows::io::{FromRawHandle, RawHandle};

    type Find = unsafe extern "C" fn(i32) -> RawHandle;
    // SAFETY: that is the function's type, and the file is never closed from here.
    unsafe {
        let node = libloading::os::windows::Library::this();
        match node.and_then(|node| Ok(node.get::<Find>("uv_get_osfhandle")?(descriptor))) {
            Ok(handle) => Ok(ManuallyDrop::new(File::from_raw_handle(handle))),
            Err(error) => bail!(Io, "this runtime does not share its files: {error}"),
        }
    }
}
