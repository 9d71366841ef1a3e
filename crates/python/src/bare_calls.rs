//! Registers `takeTensor` again as a bare callback, because napi-rs's glue would cost a third of the
//! whole call. It keeps its attribute for its type.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use napi::bindgen_prelude::{BigInt, FromNapiValue, Object, ToNapiValue};
use napi::{Env, JsError, JsValue, Result, check_status, sys};
use napi_derive::napi;

use crate::values::Output;

#[napi(module_exports)]
pub fn replace_with_bare_calls(exports: Object<'_>, env: Env) -> Result<()> {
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
        let stream = (count > 1).then(|| BigInt::from_napi_value(env, given[1])).transpose()?;
        let taken = crate::take_tensor(i64::from_napi_value(env, given[0])?, stream);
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
