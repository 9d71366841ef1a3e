//! What the system knows of a shared library that is loaded.

use std::ffi::{OsStr, OsString, c_void};
use std::path::PathBuf;

use libloading::{Error, Library};

/// The library of that file or name, if the process has it.
#[cfg(unix)]
pub fn already_loaded(name: impl AsRef<OsStr>) -> Result<Library, Error> {
    let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD;
    // SAFETY: nothing is loaded, so no initialiser runs.
    unsafe { libloading::os::unix::Library::open(Some(name.as_ref()), flags) }.map(Library::from)
}

#[cfg(windows)]
pub fn already_loaded(name: impl AsRef<OsStr>) -> Result<Library, Error> {
    libloading::os::windows::Library::open_already_loaded(name.as_ref()).map(Library::from)
}

/// The file from which some code was loaded.
pub fn file_of(code: *const c_void) -> Option<PathBuf> {
    std::path::absolute(name_of(code)?).ok()
}

/// Makes the library that contains `code`, if one does, stay loaded until the process ends.
#[cfg(unix)]
pub fn pin(code: *const c_void) {
    std::mem::forget(name_of(code).map(already_loaded));
}

#[cfg(windows)]
pub fn pin(code: *const c_void) {
    pinned_module(code);
}

#[cfg(unix)]
fn name_of(code: *const c_void) -> Option<OsString> {
    use std::os::unix::ffi::OsStrExt;

    // SAFETY: the address is only looked up. The struct is plain data, and on success it points to
    // the library's own C string.
    let name = unsafe {
        let mut found = std::mem::zeroed();
        (libc::dladdr(code, &mut found) != 0 && !found.dli_fname.is_null())
            .then(|| std::ffi::CStr::from_ptr(found.dli_fname))?
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

#[cfg(windows)]
fn name_of(code: *const c_void) -> Option<OsString> {
    use std::os::windows::ffi::OsStringExt;

    use windows_sys::Win32::System::LibraryLoader::GetModuleFileNameW;

    let (module, mut name) = (pinned_module(code)?, vec![0; 1 << 15]);
    // SAFETY: the module is loaded, and the output has the stated room.
    let length = unsafe { GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32) };
    (length > 0).then(|| OsString::from_wide(&name[..length as usize]))
}

#[cfg(windows)]
fn pinned_module(code: *const c_void) -> Option<*mut c_void> {
    use windows_sys::Win32::System::LibraryLoader::{
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    };

    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    let mut module = std::ptr::null_mut();
    // SAFETY: the address is only looked up, and the output is writable.
    (unsafe { GetModuleHandleExW(flags, code.cast(), &mut module) } != 0).then_some(module)
}
