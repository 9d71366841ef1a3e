//! JavaScript values at the level of raw N-API calls.

use std::ptr::null_mut;

use napi::bindgen_prelude::{FromNapiValue, ToNapiValue, TypeName, ValueType};
use napi::sys::{self, napi_env, napi_status, napi_value};
use strided_core::{Code, Error, MAX_SAFE_INTEGER, Result, bail};

/// Turns the status of an N-API call into a result.
pub fn check(status: napi_status, doing: &str) -> Result<()> {
    if status != sys::Status::napi_ok {
        bail!(Argument, "cannot {doing}: N-API status {status}");
    }
    Ok(())
}

/// Any JavaScript value, valid until the native call returns.
#[derive(Clone, Copy)]
pub struct AnyValue(pub napi_value);

impl TypeName for AnyValue {
    fn type_name() -> &'static str {
        "unknown"
    }

    fn value_type() -> ValueType {
        ValueType::Unknown
    }
}

impl FromNapiValue for AnyValue {
    unsafe fn from_napi_value(_: napi_env, value: napi_value) -> napi::Result<Self> {
        Ok(Self(value))
    }
}

impl ToNapiValue for AnyValue {
    unsafe fn to_napi_value(_: napi_env, value: Self) -> napi::Result<napi_value> {
        Ok(value.0)
    }
}

/// An address or a stream handle: a `bigint` in JavaScript. -1 arrives as `usize::MAX`.
#[derive(Clone, Copy)]
pub struct Address(pub usize);

impl FromNapiValue for Address {
    unsafe fn from_napi_value(env: napi_env, value: napi_value) -> napi::Result<Self> {
        let (mut address, mut lossless) = (0, false);
        // SAFETY: the caller gives a live value, and both outputs are writable.
        napi::check_status!(unsafe {
            sys::napi_get_value_bigint_uint64(env, value, &mut address, &mut lossless)
        })?;
        Ok(Self(address as usize))
    }
}

impl ToNapiValue for Address {
    unsafe fn to_napi_value(env: napi_env, address: Self) -> napi::Result<napi_value> {
        let mut value = null_mut();
        // SAFETY: the caller gives a live environment, and the output is writable.
        napi::check_status!(unsafe {
            sys::napi_create_bigint_uint64(env, address.0 as u64, &mut value)
        })?;
        Ok(value)
    }
}

#[cold]
fn not_a(what: &str, value: f64) -> Error {
    Error::new(Code::Argument, format!("expected a {what}, got {value}"))
}

/// A number that must be a safe integer.
#[inline]
pub fn integer(value: f64) -> Result<isize> {
    let is_safe = value.abs() <= MAX_SAFE_INTEGER as f64 && value as isize as f64 == value;
    if is_safe { Ok(value as isize) } else { Err(not_a("safe integer", value)) }
}

/// A number that must be a safe integer and not negative.
#[inline]
pub fn count(value: f64) -> Result<usize> {
    usize::try_from(integer(value)?).map_err(|_| not_a("count", value))
}

/// The address and byte length that a typed array has now; the length is 0 once it is detached.
pub fn array_bytes(env: napi_env, array: AnyValue) -> Result<(usize, usize)> {
    // Early releases of Node 24 have `Float16Array` but write no kind for it.
    const FLOAT16: i32 = 11;
    let (mut kind, mut length, mut data) = (FLOAT16, 0, null_mut());
    // SAFETY: the value is live, and each output is writable or null.
    let status = unsafe {
        let (buffer, offset) = (null_mut(), null_mut());
        sys::napi_get_typedarray_info(
            env,
            array.0,
            &mut kind,
            &mut length,
            &mut data,
            buffer,
            offset,
        )
    };
    check(status, "read a typed array")?;
    // In the order of `napi_typedarray_type`. A kind that is newer counts one byte an element.
    const ITEMSIZES: [usize; 12] = [1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8, 2];
    Ok((data as usize, length * ITEMSIZES.get(kind as usize).unwrap_or(&1)))
}

/// The `ArrayBuffer` or `SharedArrayBuffer` under a typed array.
pub fn buffer_of(env: napi_env, array: AnyValue) -> Result<AnyValue> {
    let mut buffer = null_mut();
    // SAFETY: the value is live, and each output is writable or null.
    let status = unsafe {
        let (kind, length, data, offset) = (null_mut(), null_mut(), null_mut(), null_mut());
        sys::napi_get_typedarray_info(env, array.0, kind, length, data, &mut buffer, offset)
    };
    check(status, "read a typed array").map(|()| AnyValue(buffer))
}

/// Tells the garbage collector that JavaScript objects hold `change` more native bytes.
pub fn report_memory(env: napi_env, change: i64) {
    if change != 0 {
        // SAFETY: the output is writable. It is only a hint, so a failure does not matter.
        unsafe { sys::napi_adjust_external_memory(env, change, &mut 0) };
    }
}
