//! Parts of libpython that every supported version has, but that the stable ABI of 3.9 lacks or
//! that later ones deprecate. They are looked up, so that the addon loads whichever it meets.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;

use libc::wchar_t;
use libloading::Library;
use pyo3::ffi::PyObject;

/// `Py_buffer`, which has not changed since Python 3.3.
#[repr(C)]
pub struct Buffer {
    pub address: *mut c_void,
    pub owner: *mut PyObject,
    _rest: [usize; 9],
}

pub struct Symbols {
    pub set_program_name: unsafe extern "C" fn(*const wchar_t),
    /// Before 3.11, Python on Windows takes the process's own executable unless it is told this way.
    pub set_full_path: Option<unsafe extern "C" fn(*const wchar_t)>,
    /// The address of `Py_UTF8Mode`, an `int`.
    pub utf8_mode: Option<usize>,
    pub get_buffer: unsafe extern "C" fn(*mut PyObject, *mut Buffer, c_int) -> c_int,
    pub release_buffer: unsafe extern "C" fn(*mut Buffer),
    pub fill_buffer:
        unsafe extern "C" fn(*mut Buffer, *mut PyObject, *mut c_void, isize, c_int, c_int) -> c_int,
    pub vectorcall_method: unsafe extern "C" fn(
        name: *mut PyObject,
        arguments: *const *mut PyObject,
        count: usize,
        keyword_names: *mut PyObject,
    ) -> *mut PyObject,
    pub vectorcall_dict: unsafe extern "C" fn(
        callee: *mut PyObject,
        arguments: *const *mut PyObject,
        count: usize,
        keywords: *mut PyObject,
    ) -> *mut PyObject,
    _library: Library,
}

static SYMBOLS: OnceLock<Symbols> = OnceLock::new();

/// The copy that the addon's own imports are bound to is the first in the global scope.
#[cfg(unix)]
fn open(_path: &str) -> Result<Library, libloading::Error> {
    Ok(libloading::os::unix::Library::this().into())
}

#[cfg(windows)]
fn open(path: &str) -> Result<Library, libloading::Error> {
    // SAFETY: loading libpython runs no code that has preconditions.
    unsafe { Library::new(path) }
}

pub fn load(path: &str) -> Result<&'static Symbols, libloading::Error> {
    let library = open(path)?;
    // SAFETY: each type is that of the symbol in Python's headers, and the library is kept.
    let symbols = unsafe {
        Symbols {
            set_program_name: *library.get("Py_SetProgramName")?,
            set_full_path: library.get("_Py_SetProgramFullPath").ok().map(|function| *function),
            utf8_mode: library.get::<*mut c_int>("Py_UTF8Mode").ok().map(|flag| *flag as usize),
            get_buffer: *library.get("PyObject_GetBuffer")?,
            release_buffer: *library.get("PyBuffer_Release")?,
            fill_buffer: *library.get("PyBuffer_FillInfo")?,
            vectorcall_method: *library.get("PyObject_VectorcallMethod")?,
            vectorcall_dict: *library.get("PyObject_VectorcallDict")?,
            _library: library,
        }
    };
    Ok(SYMBOLS.get_or_init(|| symbols))
}

pub fn symbols() -> &'static Symbols {
    SYMBOLS.get().expect("the symbols are loaded before Python starts")
}
