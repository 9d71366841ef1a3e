//! Registers an addon's busiest functions again, as bare callbacks.
//!
//! The glue that `#[napi]` generates costs about three times a bare call. Such a function keeps the
//! attribute for its TypeScript declaration, and is then replaced.

// A test build has no Node to link with.
#![cfg(not(test))]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{null, null_mut};

use napi::bindgen_prelude::{JsObjectValue, Object, ToNapiValue};
use napi::sys::{self, napi_callback, napi_callback_info, napi_env, napi_value};
use napi::{Env, Error, JsError, Result, check_status};

/// A callback that converts the named arguments, and calls `$function` with the environment and them.
#[macro_export]
macro_rules! callback {
    ($function:path: $($name:ident),*) => {{
        use napi::bindgen_prelude::FromNapiValue;
        use napi::sys::{napi_callback_info, napi_env, napi_value};

        unsafe extern "C" fn callback(env: napi_env, info: napi_callback_info) -> napi_value {
            // SAFETY: Node passes the call under way, and the values are its arguments.
            unsafe {
                $crate::dispatch(env, info, |[$($name),*]| {
                    $function(
                        &napi::Env::from_raw(env),
                        $(FromNapiValue::from_napi_value(env, $name)?),*
                    )
                })
            }
        }
        Some(callback)
    }};
}

/// Runs `body` on a call's arguments, and throws its failure or its panic.
///
/// # Safety
/// `env` and `info` are those of the call under way.
#[inline]
pub unsafe fn dispatch<const N: usize, T: ToNapiValue>(
    env: napi_env,
    info: napi_callback_info,
    body: impl FnOnce([napi_value; N]) -> Result<T>,
) -> napi_value {
    let (mut count, mut values) = (N, [null_mut(); N]);
    // SAFETY: the caller's promise. There is room for `N` arguments; missing ones are `undefined`.
    unsafe {
        sys::napi_get_cb_info(env, info, &mut count, values.as_mut_ptr(), null_mut(), null_mut());
        catch_unwind(AssertUnwindSafe(|| T::to_napi_value(env, body(values)?)))
            .unwrap_or_else(|_| Err(Error::from_reason("the addon panicked")))
            .unwrap_or_else(|error| {
                JsError::from(error).throw_into(env);
                null_mut()
            })
    }
}

/// Puts each callback in place of the export of its name.
pub fn replace(env: Env, mut exports: Object, functions: &[(&str, napi_callback)]) -> Result<()> {
    functions.iter().try_for_each(|&(name, callback)| {
        let mut function = null_mut();
        // SAFETY: the output is writable, and a function may be nameless.
        check_status!(unsafe {
            sys::napi_create_function(env.raw(), null(), 0, callback, null_mut(), &mut function)
        })?;
        exports.set_named_property(name, function)
    })
}
