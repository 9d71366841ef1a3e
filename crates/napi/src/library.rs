//! Loads a shared library that a later addon needs, as the Python addon needs libpython.

use std::error::Error;

use napi_derive::napi;

/// The library stays for good. `process.dlopen` will not do: Bun's and Deno's ignore its flags.
#[napi]
pub fn load_globally(path: String) -> napi::Result<()> {
    let reason = |error: libloading::Error| error.source().unwrap_or(&error).to_string();
    open(&path).map_err(|error| napi::Error::from_reason(reason(error)))
}

/// Whether the process has a library of this file name.
#[napi]
pub fn is_loaded(name: String) -> bool {
    strided_core::library::already_loaded(&name).is_ok()
}

#[cfg(unix)]
fn open(path: &str) -> Result<(), libloading::Error> {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

    // SAFETY: the library's initialisers are trusted as far as the Python that names it.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }.map(std::mem::forget)
}

/// Windows gives a library that is loaded to whatever imports one of that name.
#[cfg(windows)]
fn open(path: &str) -> Result<(), libloading::Error> {
    use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};

    // SAFETY: as above. The flag has the libraries that this one needs looked for beside it.
    unsafe { Library::load_with_flags(path, LOAD_WITH_ALTERED_SEARCH_PATH) }.map(std::mem::forget)
}
