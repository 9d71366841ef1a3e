//! Named file mappings. The system removes one when its last handle and view are gone.

use std::io;
use std::mem::zeroed;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null;

use windows_sys::Win32::Foundation::{ERROR_FILE_NOT_FOUND, HANDLE, INVALID_HANDLE_VALUE};
use windows_sys::Win32::System::Memory::{
    CreateFileMappingW, FILE_MAP_WRITE, MEMORY_BASIC_INFORMATION, MEMORY_MAPPED_VIEW_ADDRESS,
    MapViewOfFile, OpenFileMappingW, PAGE_READWRITE, UnmapViewOfFile, VirtualQuery,
};

use super::name::{gone, new_name};
use crate::{Result, bail};

pub struct Mapping {
    address: usize,
    /// The exporter's. The name lasts while any handle is open.
    handle: Option<OwnedHandle>,
}

fn wide(name: &str) -> Vec<u16> {
    name.encode_utf16().chain([0]).collect()
}

impl Mapping {
    pub fn address(&self) -> usize {
        self.address
    }

    /// # Safety
    /// `handle` is null, or a new handle of a file mapping.
    unsafe fn of(handle: HANDLE) -> io::Result<Self> {
        if handle.is_null() {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: the caller's promise.
        let handle = unsafe { OwnedHandle::from_raw_handle(handle) };
        // SAFETY: the handle is open.
        match unsafe { MapViewOfFile(handle.as_raw_handle(), FILE_MAP_WRITE, 0, 0, 0) }.Value
            as usize
        {
            0 => Err(io::Error::last_os_error()),
            address => Ok(Self { address, handle: Some(handle) }),
        }
    }

    /// The system does not tell.
    pub fn was_opened_by_another_program(&self) -> bool {
        false
    }

    /// Nothing can remove a name here.
    pub fn has_lost_its_name(&self) -> bool {
        false
    }

    /// Makes a segment of `length` bytes, for `size` bytes of data.
    pub fn create(size: usize, length: usize) -> Result<(String, Self)> {
        let name = new_name();
        let (high, low, text) = ((length as u64 >> 32) as u32, length as u32, wide(&name));
        // SAFETY: the name ends with a zero, and the handle is new.
        let mapping = unsafe {
            Self::of(CreateFileMappingW(
                INVALID_HANDLE_VALUE,
                null(),
                PAGE_READWRITE,
                high,
                low,
                text.as_ptr(),
            ))
        };
        match mapping {
            Ok(mapping) => Ok((name, mapping)),
            Err(error) => {
                bail!(OutOfMemory, "cannot allocate {size} bytes of shared memory: {error}")
            }
        }
    }

    /// Gives the size too, in whole pages.
    pub fn open(name: &str) -> Result<(Self, usize)> {
        let text = wide(name);
        // SAFETY: the name ends with a zero, and the handle is new.
        let mut mapping =
            match unsafe { Self::of(OpenFileMappingW(FILE_MAP_WRITE, 0, text.as_ptr())) } {
                Ok(mapping) => mapping,
                Err(error) if error.raw_os_error() == Some(ERROR_FILE_NOT_FOUND as i32) => {
                    return gone(name);
                }
                Err(error) => bail!(Io, "cannot open {name:?} in shared memory: {error}"),
            };
        drop(mapping.handle.take());
        // SAFETY: all zeros is a valid struct, which the call may fill.
        let size = unsafe {
            let mut facts: MEMORY_BASIC_INFORMATION = zeroed();
            VirtualQuery(mapping.address as _, &mut facts, size_of_val(&facts));
            facts.RegionSize
        };
        Ok((mapping, size))
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: it is the address of a view, which nothing uses any more.
        unsafe { UnmapViewOfFile(MEMORY_MAPPED_VIEW_ADDRESS { Value: self.address as _ }) };
    }
}
