//! A result for JavaScript. Failures are results too, so that they reach promises the same way.

use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::{BigInt, Null, ToNapiValue};
use napi::{check_status, sys};
use pyo3::prelude::*;
use smallvec::SmallVec;
use strided_boundary::python_tag as tag;
use strided_core::Code;

use super::handles;
use crate::javascript::Kept;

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
    Coroutine(Arc<Py<PyAny>>),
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
    /// A failure that is not a Python exception.
    pub fn failure(code: Code, message: &str) -> Self {
        let parts =
            vec![Self::String(code.name().into()), Self::None, Self::String(message.into())];
        Self::Tagged(tag::ERROR, parts)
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
                Self::Coroutine(object) => {
                    let handle = handles::insert(object.clone(), 0);
                    ToNapiValue::to_napi_value(env, [tag::COROUTINE.into(), handle])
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
        // SAFETY: the caller passes the environment of this thread, inside a call.
        match unsafe { output.to_js(env) } {
            // A worker may have been terminated inside a callback of this call. A failure would be
            // thrown as a new `Error`, and from Node 22 `napi_create_error` cancels a termination:
            // the caller would go on, inside the async contexts that the callback never left.
            // SAFETY: as above.
            Err(_) if !unsafe { can_run_javascript(env) } => Ok(null_mut()),
            outcome => outcome,
        }
    }
}

/// False once the thread is being stopped, or while an exception is pending. N-API has no such
/// question, but then refuses even a comparison, without touching V8.
///
/// # Safety
/// As for [`Output::to_js`].
#[cold]
unsafe fn can_run_javascript(env: sys::napi_env) -> bool {
    let mut value = null_mut();
    // SAFETY: the caller's promise, and the outputs are writable.
    unsafe {
        sys::napi_get_undefined(env, &mut value);
        sys::napi_strict_equals(env, value, value, &mut false) == sys::Status::napi_ok
    }
}

/// Calls a JavaScript function.
///
/// # Safety
/// As for [`Kept::call`].
pub unsafe fn call_javascript(
    env: sys::napi_env,
    function: &Kept,
    first: &Output,
    rest: &[Output],
) -> napi::Result<sys::napi_value> {
    let mut values = SmallVec::<[_; 8]>::new();
    // SAFETY: the caller's promise.
    unsafe {
        for argument in [first].into_iter().chain(rest) {
            values.push(argument.to_js(env)?);
        }
        function.call(env, &values)
    }
}
