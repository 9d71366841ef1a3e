//! Registers the functions on which small copies, allocations and imports depend.
//!
//! The glue that `#[napi]` generates costs about three times a bare call, so these are raw callbacks.

use std::ptr::{null, null_mut};

use napi::Env;
use napi::bindgen_prelude::{FromNapiValue, JsObjectValue, Object, ToNapiValue};
use napi::sys::{self, napi_callback_info, napi_env, napi_value};
use napi_derive::napi;
use strided_core::{Code, Error, Result};

use crate::js::Value;
use crate::state::{State, call};
use crate::{copy, dlpack, memory};

fn argument<T: FromNapiValue>(state: &State, value: napi_value) -> Result<T> {
    // SAFETY: the value is an argument of the call under way.
    unsafe { T::from_napi_value(state.env, value) }
        .map_err(|error| Error::new(Code::Argument, error.reason.clone()))
}

/// # Safety
/// `env` and `info` are those of the call under way.
unsafe fn dispatch<const N: usize, T: ToNapiValue>(
    env: napi_env,
    info: napi_callback_info,
    body: impl FnOnce(&State, [napi_value; N]) -> Result<T>,
) -> napi_value {
    let (mut count, mut values) = (N, [null_mut(); N]);
    // SAFETY: the caller's promise. There is room for `N` arguments; missing ones are `undefined`.
    unsafe {
        sys::napi_get_cb_info(env, info, &mut count, values.as_mut_ptr(), null_mut(), null_mut());
        // A failure has been thrown by the time that `call` returns it.
        let result = call(&Env::from_raw(env), |state| body(state, values));
        result.and_then(|value| T::to_napi_value(env, value)).unwrap_or(null_mut())
    }
}

/// A callback that converts its arguments, and calls `$function` with the state and them.
macro_rules! callback {
    ($function:path: $($name:ident),*) => {{
        unsafe extern "C" fn callback(env: napi_env, info: napi_callback_info) -> napi_value {
            let body = |state: &State, values| {
                let [$($name),*] = values;
                $function(state, $(argument(state, $name)?),*)
            };
            // SAFETY: Node passes the call under way.
            unsafe { dispatch(env, info, body) }
        }
        Some(callback)
    }};
}

#[napi(module_exports)]
pub fn export_hot_functions(mut exports: Object, env: Env) -> napi::Result<()> {
    let functions: [(&str, sys::napi_callback); 4] = [
        ("allocate", callback!(memory::allocate: size, zeroed)),
        ("release", callback!(memory::release: handle)),
        ("copy", callback!(copy::copy: dst, src)),
        ("importPointer", callback!(dlpack::import_pointer: address, versioned, locate)),
    ];
    for (name, callback) in functions {
        let mut function = null_mut();
        // SAFETY: the output is writable, and a function may be nameless.
        napi::check_status!(unsafe {
            sys::napi_create_function(env.raw(), null(), 0, callback, null_mut(), &mut function)
        })?;
        exports.set_named_property(name, Value(function))?;
    }
    Ok(())
}
