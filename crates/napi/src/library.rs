//! Loads a shared library whose symbols a later addon needs, as the Python addon needs libpython's.

use std::error::Error;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use napi_derive::napi;

/// The library stays for good. `process.dlopen` will not do: Bun's and Deno's ignore its flags.
#[napi]
pub fn load_globally(path: String) -> napi::Result<()> {
    // SAFETY: the library's initialisers are trusted as far as the Python that names it.
    let library = unsafe { Library::open(Some(&path), RTLD_NOW | RTLD_GLOBAL) };
    library.map(std::mem::forget).map_err(|error| {
        napi::Error::from_reason(error.source().map_or(error.to_string(), ToString::to_string))
    })
}
