//! `takeTensor(handle, stream?)`: a versioned managed tensor from an object, for a consumer on
//! `stream`. It is bound by hand because napi-rs's wrapper would cost a third of the whole call.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use napi::bindgen_prelude::{BigInt, FromNapiValue, Object, ToNapiValue};
use napi::{Env, JsError, JsValue, Result, check_status, sys};

use super::import;
use crate::output::Output;
use crate::{handles, input};

pub fn define(env: Env, exports: Object<'_>) -> Result<()> {
    let property = sys::napi_property_descriptor {
        utf8name: c"takeTensor".as_ptr(),
        name: null_mut(),
        method: Some(callback),
        getter: None,
        setter: None,
        value: null_mut(),
        attributes: sys::PropertyAttributes::enumerable,
        data: null_mut(),
    };
    // SAFETY: the object is live, and there is one descriptor.
    check_status!(unsafe { sys::napi_define_properties(env.raw(), exports.raw(), 1, &property) })
}

/// # Safety
/// The arguments are those of the callback that is running.
unsafe fn take(env: sys::napi_env, info: sys::napi_callback_info) -> Result<sys::napi_value> {
    let (mut count, mut given) = (2, [null_mut(); 2]);
    // SAFETY: there is room for `count` arguments, and each conversion checks its value's type.
    unsafe {
        let arguments = given.as_mut_ptr();
        check_status!(sys::napi_get_cb_info(
            env,
            info,
            &mut count,
            arguments,
            null_mut(),
            null_mut()
        ))?;
        let object = handles::get(i64::from_napi_value(env, given[0])?);
        let stream = match count {
            ..2 => None,
            _ => Some(BigInt::from_napi_value(env, given[1])?.get_i64().0),
        };
        let taken =
            Output::of(|py| import::take(object.ok_or_else(input::released)?.bind(py), stream));
        Output::to_napi_value(env, taken)
    }
}

unsafe extern "C" fn callback(
    env: sys::napi_env,
    info: sys::napi_callback_info,
) -> sys::napi_value {
    // SAFETY: Node calls it with the arguments of a call.
    let result = catch_unwind(AssertUnwindSafe(|| unsafe { take(env, info) }));
    let result = result.unwrap_or_else(|_| Err(napi::Error::from_reason("the import panicked")));
    result.unwrap_or_else(|error| {
        // SAFETY: the environment is that of the call.
        unsafe { JsError::from(error).throw_into(env) };
        null_mut()
    })
}
