//! Registers again the functions on which small copies, allocations and hand-offs depend.
//!
//! The glue that `#[napi]` generates costs about three times a bare call. These keep the attribute
//! for their types, and are then replaced by bare callbacks.

use std::ptr::{null, null_mut};

use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, Object, ToNapiValue};
use napi::sys::{self, napi_callback_info, napi_env, napi_value};
use napi::{Env, JsError};
use napi_derive::napi;

use crate::js::AnyValue;
use crate::{collector, copy, dlpack, loan, memory};

/// # Safety
/// `env` and `info` are those of the call under way.
#[inline]
unsafe fn dispatch<const N: usize, T: ToNapiValue>(
    env: napi_env,
    info: napi_callback_info,
    body: impl FnOnce([napi_value; N]) -> napi::Result<T>,
) -> napi_value {
    let (mut count, mut values) = (N, [null_mut(); N]);
    // SAFETY: the caller's promise. There is room for `N` arguments; missing ones are `undefined`.
    unsafe {
        sys::napi_get_cb_info(env, info, &mut count, values.as_mut_ptr(), null_mut(), null_mut());
        body(values).and_then(|value| T::to_napi_value(env, value)).unwrap_or_else(|error| {
            JsError::from(error).throw_into(env);
            null_mut()
        })
    }
}

/// A callback that converts its arguments, and calls `$function` with them.
macro_rules! callback {
    ($function:path: $($name:ident),*) => {{
        unsafe extern "C" fn callback(env: napi_env, info: napi_callback_info) -> napi_value {
            // SAFETY: Node passes the call under way, and the values are its arguments.
            unsafe {
                dispatch(env, info, |[$($name),*]| {
                    $function(&Env::from_raw(env), $(FromNapiValue::from_napi_value(env, $name)?),*)
                })
            }
        }
        Some(callback)
    }};
}

#[napi(module_exports)]
pub fn replace_with_bare_calls(mut exports: Object, env: Env) -> napi::Result<()> {
    let functions: [(&str, sys::napi_callback); 7] = [
        ("lend", callback!(loan::lend: array)),
        ("allocate", callback!(memory::allocate: size, zeroed)),
        ("release", callback!(memory::release: handle)),
        ("watchOwner", callback!(collector::watch_owner: owner, handle)),
        ("watchOther", callback!(collector::watch_other: holder, number, release)),
        ("copy", callback!(copy::copy: dst, src)),
        ("importDeposited", callback!(dlpack::import_deposited: locate)),
    ];
    for (name, callback) in functions {
        let mut function = null_mut();
        // SAFETY: the output is writable, and a function may be nameless.
        napi::check_status!(unsafe {
            sys::napi_create_function(env.raw(), null(), 0, callback, null_mut(), &mut function)
        })?;
        exports.set_named_property(name, AnyValue(function))?;
    }
    Ok(())
}
