//! Starts the interpreter and our package.

use std::ffi::{CStr, c_int};
use std::time::Duration;

use libc::wchar_t;
use napi_derive::napi;
use pyo3::ffi;
use pyo3::prelude::*;

use crate::interpreter::access::{self, with_gil};
use crate::interpreter::package::{self, Helper};
use crate::interpreter::{interrupt, symbols};
use crate::{calls, exchange, javascript};

/// How long an exit waits for calls on other threads.
pub(super) const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// What the executable said about itself.
#[napi(object, object_to_js = false)]
pub struct Settings {
    pub executable: String,
    pub version: String,
    pub libpython: String,
    pub utf8_mode: bool,
    pub is_main_thread: bool,
}

/// Who started the interpreter, which decides how it can end.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Starter {
    MainThread,
    /// Only the thread that started Python can finalise it, and a worker does not see the exit.
    Worker,
    /// Another installed copy of this addon, which closes access for both and ends Python.
    OtherCopy,
    /// Something else that embeds Python. Ending it is theirs to do.
    OtherEmbedder,
}

/// Makes the calling thread Python's main thread, unless something else in the process has started
/// the interpreter.
pub(super) fn boot(settings: &Settings) -> Result<Starter, String> {
    // SAFETY: the text is static, and may be asked for at any time.
    let version = unsafe { CStr::from_ptr(ffi::Py_GetVersion()) }.to_string_lossy();
    if !version.split('.').take(2).eq(settings.version.split('.').take(2)) {
        return Err(format!("this process has already loaded Python {version}"));
    }
    let symbols = symbols::load(&settings.libpython).map_err(|error| error.to_string())?;
    // SAFETY: it may be asked at any time.
    let fresh = unsafe { ffi::Py_IsInitialized() } == 0;
    if fresh {
        // SAFETY: the caller holds the start-up lock, Python does not run yet, and the name is
        // never freed. Initialising takes the GIL, which is then let go.
        unsafe {
            // Python finds a virtual environment from its program name.
            let executable = wide(&settings.executable).leak().as_ptr();
            (symbols.set_program_name)(executable);
            if let Some(set_full_path) = symbols.set_full_path.filter(|_| cfg!(windows)) {
                set_full_path(executable);
            }
            if let Some(flag) = symbols.utf8_mode.filter(|_| settings.utf8_mode) {
                *(flag as *mut c_int) = 1;
            }
            // Signals stay Node's.
            ffi::Py_InitializeEx(0);
            ffi::PyEval_SaveThread();
        }
    }
    let join = |py: Python<'_>| {
        load_package(py, fresh)?;
        Ok(match (access::open(py)?, fresh) {
            (false, _) => Starter::OtherCopy,
            (true, false) => {
                let handler = wrap_pyfunction!(before_others_finalize, py)?;
                py.import("atexit")?.call_method1("register", (handler,))?;
                Starter::OtherEmbedder
            }
            (true, true) if settings.is_main_thread => Starter::MainThread,
            (true, true) => Starter::Worker,
        })
    };
    with_gil(|py| join(py).map_err(|error: PyErr| error.to_string()))
}

fn wide(text: &str) -> Vec<wchar_t> {
    match size_of::<wchar_t>() {
        2 => text.encode_utf16().chain([0]).map(|unit| unit as wchar_t).collect(),
        _ => text.chars().chain(['\0']).map(|point| point as wchar_t).collect(),
    }
}

fn load_package(py: Python<'_>, fresh: bool) -> PyResult<()> {
    let native = PyModule::new(py, "strided")?;
    native.add_function(wrap_pyfunction!(interrupt::is_locking, &native)?)?;
    native.add_class::<interrupt::Interrupt>()?;
    javascript::add_to(&native)?;
    exchange::add_to(&native)?;
    calls::add_to(&native)?;
    #[cfg(unix)]
    if fresh {
        crate::interpreter::signals::add_to(&native)?;
    }
    package::load(&native)?;
    if fresh {
        package::call(py, Helper::CONFIGURE, ())?;
    }
    Ok(())
}

/// An `atexit` handler, for when another embedder may finalise Python before this addon hears of
/// the exit.
#[pyfunction]
fn before_others_finalize(py: Python<'_>) {
    access::close();
    py.detach(|| access::drain(EXIT_TIMEOUT));
}
