//! Starts the interpreter and the helper module.

use std::ffi::{CStr, c_int};

use libc::wchar_t;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use strided_core::Code;

use super::access::{self, with_gil};
use super::{Settings, Starter, symbols};
use crate::exchange;

/// Run in this order, in one module.
const SOURCES: [&str; 10] = [
    include_str!("../../python/lifecycle.py"),
    include_str!("../../python/processes.py"),
    include_str!("../../python/calls.py"),
    include_str!("../../python/errors.py"),
    include_str!("../../python/members.py"),
    include_str!("../../python/callbacks.py"),
    include_str!("../../python/coroutines.py"),
    include_str!("../../python/values.py"),
    include_str!("../../python/views.py"),
    include_str!("../../python/exchange.py"),
];

/// The helper module, and its `MISSING`.
static HELPERS: PyOnceLock<(Py<PyAny>, Py<PyAny>)> = PyOnceLock::new();

fn loaded(py: Python<'_>) -> &(Py<PyAny>, Py<PyAny>) {
    HELPERS.get(py).expect("the helpers are loaded as Python starts")
}

/// The module that `python/` defines.
pub fn helpers(py: Python<'_>) -> &Bound<'_, PyAny> {
    loaded(py).0.bind(py)
}

/// Whether this is the object by which the helpers say `undefined`.
pub fn is_missing(object: &Bound<'_, PyAny>) -> bool {
    object.is(&loaded(object.py()).1)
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
            (symbols.set_program_name)(wide(&settings.executable).leak().as_ptr());
            if let Some(flag) = symbols.utf8_mode.filter(|_| settings.utf8_mode) {
                *(flag as *mut c_int) = 1;
            }
            // Signals stay Node's.
            ffi::Py_InitializeEx(0);
            ffi::PyEval_SaveThread();
        }
    }
    let join = |py: Python<'_>| {
        load_helpers(py, fresh)?;
        Ok(match (access::open(py)?, fresh) {
            (false, _) => Starter::OtherCopy,
            (true, false) => {
                let handler = wrap_pyfunction!(super::before_others_finalize, py)?;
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

fn load_helpers(py: Python<'_>, fresh: bool) -> PyResult<()> {
    let module = PyModule::new(py, "strided")?;
    exchange::add_to(&module)?;
    #[cfg(unix)]
    if fresh {
        super::signals::add_to(&module)?;
    }
    module.add("PROTOCOL_CODE", Code::Protocol.name())?;
    module.add("PYTHON_CODE", Code::Python.name())?;
    let builtins = py.import("builtins")?;
    for source in SOURCES {
        let code = builtins.call_method1("compile", (source, "<strided>", "exec"))?;
        builtins.call_method1("exec", (code, module.dict()))?;
    }
    if fresh {
        module.call_method0("configure")?;
    }
    let missing = module.getattr("MISSING")?.unbind();
    HELPERS.get_or_init(py, || (module.into_any().unbind(), missing));
    Ok(())
}
