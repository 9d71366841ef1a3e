//! A result for JavaScript. Failures are results too, so that they reach promises the same way.

use napi::bindgen_prelude::{BigInt, Null, ToNapiValue, Uint8ArraySlice};
use napi::{Env, sys};
use pyo3::exceptions::PyRecursionError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyBytes, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple,
};
use strided_boundary::limits::MAX_DEPTH;
use strided_boundary::python_tag as tag;
use strided_core::dlpack::Managed;
use strided_core::{Code, MAX_SAFE_INTEGER};

use crate::{handles, runtime, type_info};

pub enum Output {
    Missing,
    None,
    Bool(bool),
    Number(f64),
    BigInt(BigInt),
    String(String),
    Bytes(Vec<u8>),
    /// An object, and the bytes that releasing it would free.
    Object(Py<PyAny>, i64),
    /// A method of the object that was asked for the attribute.
    Method,
    /// A managed tensor, which JavaScript gets as a bare pointer.
    Tensor(Managed),
    Tagged(u32, Vec<Output>),
}

impl Output {
    /// Runs `work` with the GIL.
    pub fn of(work: impl FnOnce(Python<'_>) -> PyResult<Self>) -> Self {
        runtime::attach(|py| work(py).unwrap_or_else(|error| Self::raised(py, error)))
            .unwrap_or_else(|| {
                Self::failure(Code::Closed, "Python has shut down, as the process is exiting")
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
        runtime::helpers(py)
            .call_method1(intern!(py, "describe_error"), (&exception,))
            .and_then(|parts| parts.try_iter()?.map(|part| Self::new(part?)).collect())
            .map(|parts| Self::Tagged(tag::ERROR, parts))
            .unwrap_or_else(|_| Self::failure(Code::Python, &exception.to_string()))
    }

    /// A primitive by value, and anything else by reference.
    pub fn new(value: Bound<'_, PyAny>) -> PyResult<Self> {
        Ok(if value.is_none() {
            Self::None
        } else if let Ok(flag) = value.cast::<PyBool>() {
            Self::Bool(flag.is_true())
        } else if let Ok(number) = value.cast::<PyFloat>() {
            Self::Number(number.value())
        } else if value.is_instance_of::<PyInt>() {
            Self::integer(&value)?
        } else if let Ok(text) = value.cast::<PyString>() {
            Self::String(text.to_string_lossy().into_owned())
        } else if runtime::is_missing(&value) {
            Self::Missing
        } else {
            let weight = type_info::weight(&value);
            Self::Object(value.unbind(), weight)
        })
    }

    /// Containers by value too.
    pub fn deep(value: Bound<'_, PyAny>) -> PyResult<Self> {
        Self::nested(value, 0)
    }

    fn nested(value: Bound<'_, PyAny>, depth: usize) -> PyResult<Self> {
        let py = value.py();
        if depth > MAX_DEPTH {
            return Err(PyRecursionError::new_err(format!(
                "cannot convert a value that holds itself or nests more than {MAX_DEPTH} deep"
            )));
        }
        let all = |tag, items: &Bound<'_, PyAny>| {
            let items = items.try_iter()?.map(|item| Self::nested(item?, depth + 1));
            Ok(Self::Tagged(tag, items.collect::<PyResult<_>>()?))
        };
        if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
            return all(tag::LIST, &value);
        }
        if value.is_instance_of::<PySet>() || value.is_instance_of::<PyFrozenSet>() {
            return all(tag::SET, &value);
        }
        if value.is_instance_of::<PyDict>() {
            return all(tag::DICT, &runtime::helpers(py).call_method1("flat_items", (value,))?);
        }
        if let Ok(bytes) = value.cast::<PyBytes>() {
            return Ok(Self::Tagged(tag::BYTES, vec![Self::Bytes(bytes.as_bytes().to_vec())]));
        }
        match Self::new(value)? {
            Self::Object(object, weight) => {
                let plain = runtime::helpers(py).call_method1(intern!(py, "plain"), (&object,))?;
                match plain.is(&object) {
                    true => Ok(Self::Object(object, weight)),
                    false => Self::nested(plain, depth + 1),
                }
            }
            primitive => Ok(primitive),
        }
    }

    fn integer(value: &Bound<'_, PyAny>) -> PyResult<Self> {
        if let Ok(small) = value.extract::<i64>() {
            return Ok(match small.unsigned_abs() <= MAX_SAFE_INTEGER as u64 {
                true => Self::Number(small as f64),
                false => Self::BigInt(small.into()),
            });
        }
        let mut words = Vec::new();
        let mut rest = value.abs()?;
        while rest.is_truthy()? {
            words.push(rest.bitand(u64::MAX)?.extract()?);
            rest = rest.rshift(64)?;
        }
        Ok(Self::BigInt(BigInt { sign_bit: value.lt(0)?, words }))
    }
}

impl ToNapiValue for Output {
    unsafe fn to_napi_value(env: sys::napi_env, output: Self) -> napi::Result<sys::napi_value> {
        // SAFETY: the caller passes the environment of this thread.
        unsafe {
            match output {
                Self::Missing => <()>::to_napi_value(env, ()),
                Self::None => Null::to_napi_value(env, Null),
                Self::Bool(value) => bool::to_napi_value(env, value),
                Self::Number(value) => f64::to_napi_value(env, value),
                Self::BigInt(value) => BigInt::to_napi_value(env, value),
                Self::String(value) => String::to_napi_value(env, value),
                Self::Bytes(bytes) => {
                    let owner = Env::from_raw(env);
                    ToNapiValue::to_napi_value(env, Uint8ArraySlice::from_data(&owner, bytes)?)
                }
                Self::Object(object, weight) => {
                    let handle = handles::insert(object, weight);
                    ToNapiValue::to_napi_value(env, [tag::OBJECT.into(), handle])
                }
                Self::Method => ToNapiValue::to_napi_value(env, [tag::ATTRIBUTE]),
                Self::Tensor(managed) => {
                    u64::to_napi_value(env, managed.into_raw().as_ptr() as u64)
                }
                Self::Tagged(tag, mut items) => {
                    items.insert(0, Self::Number(tag.into()));
                    Vec::to_napi_value(env, items)
                }
            }
        }
    }
}
