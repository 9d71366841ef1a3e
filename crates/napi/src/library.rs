//! Loads a shared library whose symbols a later addon needs, as the Python addon needs libpython's.

use napi_derive::napi;

/// The library stays for good. `process.dlopen` will not do: Bun's and Deno's ignore its flags.
#[napi]
pub fn load_globally(path: String) -> napi::Result<()> {
    open(&path).map_err(napi::Error::from_reason)
}

#[cfg(unix)]
fn open(path: &str) -> Result<(), String> {
    use std::error::Error;

    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

    // SAFETY: the library's initialisers are trusted as far as the Python that names it.
    let library = unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) };
    library
        .map(std::mem::forget)
        .map_err(|error| error.source().map_or(error.to_string(), ToString::to_string))
}

#[cfg(not(unix))]
fn open(path: &str) -> Result<(), String> {
    Err(format!("cannot load {path} globally, as this system has no global symbols"))
}
