//! A result for JavaScript. Failures are results too, so that they reach promises the same way.

use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::{BigInt, Null, ToNapiValue};
use napi::{check_status, sys};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};
use pyo3::{ffi, intern};
use strided_boundary::python_tag as tag;
use strided_core::{Code, MAX_SAFE_INTEGER, fork};

use super::{integer, text};
use crate::threads::{JsValue, Kept};
use crate::{handles, runtime, size};

/// V8 makes a hash table of an array that is created much longer than this.
const LONGEST_PRESIZED: usize = 1 << 24;

pub enum Output {
    Missing,
    None,
    Bool(bool),
    Number(f64),
    BigInt(BigInt),
    String(String),
    Bytes(Vec<u8>),
    /// An object, and the bytes that releasing it would free.
    Object(Arc<Py<PyAny>>, i64),
    /// A tag, `METHOD` or `FUNCTION`, and its function. Only the slots can carry it.
    Function(u32, Function),
    /// A JavaScript object, which is `undefined` on any thread but its own.
    Kept(Arc<Kept>),
    Tagged(u32, Vec<Output>),
    /// A part that is used more than once. JavaScript gets a copy for each use.
    Shared(Arc<Output>),
}

/// How JavaScript finds an attribute's function.
pub enum Function {
    ByName,
    Known(i64),
    New(Arc<Py<PyAny>>),
}

impl Function {
    pub fn into_handle(self) -> i64 {
        match self {
            Self::ByName => -1,
            Self::Known(handle) => handle,
            Self::New(function) => handles::insert(function, 0),
        }
    }
}

impl Output {
    /// Runs `work` with the GIL.
    #[inline]
    pub fn of(work: impl FnOnce(Python<'_>) -> PyResult<Self>) -> Self {
        Self::or_failure(work).unwrap_or_else(|failure| failure)
    }

    /// Runs `work` with the GIL, and gives its value or the output for its failure.
    #[inline(always)]
    pub fn or_failure<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Self> {
        let outcome = runtime::attach(|py| {
            let result = work(py);
            if fork::is_child() {
                runtime::end_child(py, result.as_ref().err());
            }
            result.map_err(|error| Self::raised(py, error))
        });
        outcome.unwrap_or_else(|| {
            Err(Self::failure(Code::Closed, "Python has shut down, as the process is exiting"))
        })
    }

    /// A failure that is not a Python exception.
    pub fn failure(code: Code, message: &str) -> Self {
        let parts =
            vec![Self::String(code.name().into()), Self::None, Self::String(message.into())];
        Self::Tagged(tag::ERROR, parts)
    }

    #[cold]
    fn raised(py: Python<'_>, error: PyErr) -> Self {
        let exception = error.into_value(py).into_bound(py);
        let part = |part: Bound<'_, PyAny>| match part.cast::<JsValue>() {
            Ok(thrown) => Ok(Self::Tagged(tag::KEPT, vec![Self::Kept(thrown.get().0.clone())])),
            Err(_) => Self::new(part),
        };
        let parts = runtime::helpers(py)
            .call_method1(intern!(py, "describe_error"), (&exception,))
            .and_then(|parts| parts.try_iter()?.map(|item| part(item?)).collect());
        // At the recursion limit no Python function can run.
        let bare = |_| {
            let name = exception.get_type().name().map(|name| name.to_string()).unwrap_or_default();
            let texts = [Code::Python.name(), &name, "", ""].map(|text| Self::String(text.into()));
            texts.into_iter().chain([Self::object(exception.clone().into_any())]).collect()
        };
        Self::Tagged(tag::ERROR, parts.unwrap_or_else(bare))
    }

    /// A primitive by value, and anything else by reference.
    pub fn new(value: Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(Self::primitive(&value)?.unwrap_or_else(|| Self::object(value)))
    }

    /// Becomes the value if that is a plain number, or else what `convert` makes of it. Writing in
    /// place is quicker than returning.
    #[inline(always)]
    pub fn set<'py>(
        &mut self,
        value: Bound<'py, PyAny>,
        convert: impl FnOnce(Bound<'py, PyAny>) -> PyResult<Self>,
    ) -> PyResult<()> {
        match Self::plain_number(&value) {
            Some(number) => *self = Self::Number(number),
            None => *self = convert(value)?,
        }
        Ok(())
    }

    /// The value of a `float`, or of an `int` that is a safe integer. Subclasses give `None`.
    #[inline(always)]
    fn plain_number(value: &Bound<'_, PyAny>) -> Option<f64> {
        if !value.is_exact_instance_of::<PyInt>() {
            return value.cast_exact::<PyFloat>().ok().map(PyFloatMethods::value);
        }
        let mut overflow = 0;
        // SAFETY: the GIL is held, and an `int` sets no exception.
        let whole = unsafe { ffi::PyLong_AsLongLongAndOverflow(value.as_ptr(), &mut overflow) };
        (overflow == 0 && whole.unsigned_abs() <= MAX_SAFE_INTEGER as u64).then_some(whole as f64)
    }

    pub fn object(value: Bound<'_, PyAny>) -> Self {
        let size = size::of(&value);
        Self::Object(Arc::new(value.unbind()), size)
    }

    #[inline]
    pub fn primitive(value: &Bound<'_, PyAny>) -> PyResult<Option<Self>> {
        Ok(Some(if value.is_none() {
            Self::None
        } else if let Ok(flag) = value.cast::<PyBool>() {
            Self::Bool(flag.is_true())
        } else if let Ok(number) = value.cast::<PyFloat>() {
            Self::Number(number.value())
        } else if value.is_instance_of::<PyInt>() {
            integer::to_output(value)?
        } else if let Ok(string) = value.cast::<PyString>() {
            text::to_output(string)?
        } else if runtime::is_missing(value) {
            Self::Missing
        } else {
            return Ok(None);
        }))
    }

    /// # Safety
    /// `env` is the environment of this thread, inside a call.
    pub unsafe fn to_js(&self, env: sys::napi_env) -> napi::Result<sys::napi_value> {
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Missing | Self::Function(..) => <()>::to_napi_value(env, ()),
                Self::None => Null::to_napi_value(env, Null),
                Self::Bool(value) => bool::to_napi_value(env, *value),
                Self::Number(value) => f64::to_napi_value(env, *value),
                Self::BigInt(value) => BigInt::to_napi_value(env, value.clone()),
                Self::String(value) => <&str>::to_napi_value(env, value),
                Self::Bytes(bytes) => array_buffer(env, bytes),
                Self::Object(object, size) => {
                    let handle = handles::insert(object.clone(), *size);
                    ToNapiValue::to_napi_value(env, [tag::OBJECT.into(), handle, *size])
                }
                Self::Kept(kept) => kept.value().map_or_else(|| <()>::to_napi_value(env, ()), Ok),
                Self::Tagged(kind, items) => {
                    let (mut array, length) = (null_mut(), (items.len() + 1).min(LONGEST_PRESIZED));
                    check_status!(sys::napi_create_array_with_length(env, length, &mut array))?;
                    let set = |at, item| check_status!(sys::napi_set_element(env, array, at, item));
                    set(0, u32::to_napi_value(env, *kind)?)?;
                    items.iter().zip(1..).try_for_each(|(item, at)| set(at, item.to_js(env)?))?;
                    Ok(array)
                }
                Self::Shared(part) => part.to_js(env),
            }
        }
    }
}

/// # Safety
/// As for [`Output::to_js`].
unsafe fn array_buffer(env: sys::napi_env, bytes: &[u8]) -> napi::Result<sys::napi_value> {
    let (mut data, mut buffer) = (null_mut(), null_mut());
    // SAFETY: the caller's promise, and the new buffer has room for the bytes.
    unsafe {
        check_status!(sys::napi_create_arraybuffer(env, bytes.len(), &mut data, &mut buffer))?;
        if !bytes.is_empty() {
            data.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
    }
    Ok(buffer)
}

impl ToNapiValue for Output {
    unsafe fn to_napi_value(env: sys::napi_env, output: Self) -> napi::Result<sys::napi_value> {
        // SAFETY: the caller passes the environment of this thread.
        unsafe { output.to_js(env) }
    }
}
