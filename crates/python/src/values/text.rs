//! Strings, which may hold lone surrogates in either language.

use napi::bindgen_prelude::FromNapiValue;
use napi::{check_status, sys};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};
use pyo3::{ffi, intern};
use smallvec::SmallVec;
use strided_boundary::python_tag as tag;
use strided_core::Code;

use super::Output;
use crate::interpreter::package::refusal;

/// V8's own limit, in UTF-16 units.
const LONGEST: usize = (1 << 29) - 24;

/// A longer string crosses as bytes, from which Node makes one that is not on the heap.
const LONGEST_ON_HEAP: usize = 1 << 20;

/// A JavaScript string, as its UTF-16 units.
pub struct Text(SmallVec<[u16; 12]>);

impl FromNapiValue for Text {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        let (mut units, mut length) = (SmallVec::new(), 0);
        // SAFETY: the value is live, and the second call has room for the units and a NUL.
        unsafe {
            let mut read = |to, room| {
                let status = sys::napi_get_value_string_utf16(env, value, to, room, &mut length);
                check_status!(status).map(|()| length)
            };
            let room = read(std::ptr::null_mut(), 0)? + 1;
            units.reserve_exact(room);
            let written = read(units.as_mut_ptr(), room)?;
            units.set_len(written);
        }
        Ok(Self(units))
    }
}

impl Text {
    /// The one string of these characters, which Python compares by its address.
    pub fn interned<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let mut text = self.to_python(py)?.into_ptr();
        // SAFETY: the GIL is held, and the call trades our reference for one to the interned string.
        unsafe {
            ffi::PyUnicode_InternInPlace(&mut text);
            Ok(Bound::from_owned_ptr(py, text))
        }
    }

    pub fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        // Naming the order keeps a leading byte order mark.
        let mut order = if cfg!(target_endian = "little") { -1 } else { 1 };
        let (bytes, size) = (self.0.as_ptr().cast(), 2 * self.0.len() as isize);
        // SAFETY: the GIL is held, the units are that many bytes, and the result is a string.
        unsafe {
            let text =
                ffi::PyUnicode_DecodeUTF16(bytes, size, c"surrogatepass".as_ptr(), &mut order);
            Ok(Bound::from_owned_ptr_or_err(py, text)?.cast_into_unchecked())
        }
    }
}

/// Calls a method of `str` itself, which a subclass may have replaced.
fn call<'py, A: pyo3::call::PyCallArgs<'py>>(
    name: &Bound<'py, PyString>,
    arguments: A,
) -> PyResult<Bound<'py, PyAny>> {
    name.py().get_type::<PyString>().call_method1(name, arguments)
}

fn encoded(text: &Bound<'_, PyString>, encoding: &str) -> PyResult<Vec<u8>> {
    let bytes = call(intern!(text.py(), "encode"), (text, encoding, "surrogatepass"))?;
    Ok(bytes.cast::<PyBytes>()?.as_bytes().to_vec())
}

pub fn to_output(text: &Bound<'_, PyString>) -> PyResult<Output> {
    let py = text.py();
    // SAFETY: the GIL is held, and the object is a string.
    let length = unsafe { ffi::PyUnicode_GetLength(text.as_ptr()) } as usize;
    if length <= LONGEST_ON_HEAP
        && let Ok(valid) = text.to_cow()
    {
        return Ok(Output::String(valid.into_owned()));
    }
    let check = |length: usize| match length {
        ..=LONGEST => Ok(()),
        _ => Err(refusal(
            py,
            Code::OutOfMemory,
            format!(
                "a string of {length} characters is past JavaScript's limit of {LONGEST}; take a \
                 slice, or view its encode()"
            ),
        )),
    };
    check(length)?;
    let is_wide = !call(intern!(py, "isascii"), (text,))?.is_truthy()?;
    let bytes = encoded(text, if is_wide { "utf-16-le" } else { "ascii" })?;
    check(bytes.len() >> u8::from(is_wide))?;
    Ok(Output::Tagged(tag::TEXT, vec![Output::Bytes(bytes), Output::Bool(is_wide)]))
}
