//! The functions of every call, attribute and import, as bare callbacks: napi-rs's glue would cost a
//! third of each. `types.d.ts` declares them.

use std::ffi::CStr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use napi::bindgen_prelude::{BigInt, FromNapiValue, Object, ToNapiValue};
use napi::sys::{self, napi_callback_info, napi_env, napi_value};
use napi::{Env, Error, JsError, JsValue, Result, check_status};
use napi_derive::napi;
use smallvec::SmallVec;
use strided_boundary::python_tag as tag;

use crate::tensors;
use crate::values::{self, Input, Output, Slots, from_python, handles, methods};

/// A callback for a function of the environment, the number of arguments given, and the first two.
macro_rules! callback {
    ($function:ident) => {{
        unsafe extern "C" fn callback(env: napi_env, info: napi_callback_info) -> napi_value {
            let (mut count, mut given) = (2, [null_mut(); 2]);
            // SAFETY: Node passes the call under way, and there is room for `count` arguments.
            unsafe {
                let arguments = given.as_mut_ptr();
                sys::napi_get_cb_info(env, info, &mut count, arguments, null_mut(), null_mut());
                catch_unwind(AssertUnwindSafe(|| $function(env, count, given)))
                    .unwrap_or_else(|_| Err(Error::from_reason("the Python addon panicked")))
                    .unwrap_or_else(|error| {
                        JsError::from(error).throw_into(env);
                        null_mut()
                    })
            }
        }
        Some(callback)
    }};
}

#[napi(module_exports)]
pub fn add_bare_calls(exports: Object<'_>, env: Env) -> Result<()> {
    let functions: [(&CStr, sys::napi_callback); 4] = [
        (c"evaluate", callback!(evaluate)),
        (c"attribute", callback!(attribute)),
        (c"release", callback!(release)),
        (c"takeTensor", callback!(take_tensor)),
    ];
    let properties = functions.map(|(name, method)| sys::napi_property_descriptor {
        utf8name: name.as_ptr(),
        name: null_mut(),
        method,
        getter: None,
        setter: None,
        value: null_mut(),
        attributes: sys::PropertyAttributes::enumerable,
        data: null_mut(),
    });
    // SAFETY: the object is live, and there are that many descriptors.
    check_status!(unsafe {
        sys::napi_define_properties(env.raw(), exports.raw(), properties.len(), properties.as_ptr())
    })
}

unsafe fn evaluate(env: napi_env, _: usize, [given, _]: [napi_value; 2]) -> Result<napi_value> {
    // SAFETY: it is an argument of this call.
    let mut slots = unsafe { Slots::new(env, given) }?;
    let Some(count) = slots.enter(tag::CALL)? else {
        let mut expression = Input::None;
        slots.read(&mut expression)?;
        return slots.answer(|py, output| {
            from_python::set(output, expression.take(py)?, from_python::value)
        });
    };
    // A call's parts, and its method's, are read without the heap.
    let callee_parts = slots.enter(tag::METHOD)?.unwrap_or(1);
    let mut parts = SmallVec::<[Input; 8]>::new();
    for at in 0..callee_parts + count - 1 {
        parts.push(Input::None);
        slots.read(&mut parts[at])?;
    }
    slots.answer(|py, output| {
        let (callee, rest) = parts.split_at_mut(callee_parts);
        // What a failure leaves unused must go before the answer is written.
        from_python::set(
            output,
            values::call(py, callee, rest).inspect_err(|_| parts.clear())?,
            from_python::value,
        )
    })
}

unsafe fn attribute(env: napi_env, _: usize, [given, _]: [napi_value; 2]) -> Result<napi_value> {
    // SAFETY: it is an argument of this call.
    let mut slots = unsafe { Slots::new(env, given) }?;
    let (known, mut object, mut name) = (slots.known_function(), Input::None, Input::None);
    slots.read(&mut object)?;
    slots.read(&mut name)?;
    slots.answer(|py, output| {
        methods::attribute(&object.take(py)?, name.take(py)?.cast()?, known, output)
    })
}

unsafe fn release(env: napi_env, _: usize, [handle, _]: [napi_value; 2]) -> Result<napi_value> {
    // SAFETY: it is an argument of this call.
    handles::release(unsafe { i64::from_napi_value(env, handle) }?);
    Ok(null_mut())
}

unsafe fn take_tensor(env: napi_env, count: usize, given: [napi_value; 2]) -> Result<napi_value> {
    // SAFETY: they are arguments of this call, and each conversion checks its value's type.
    unsafe {
        let handle = i64::from_napi_value(env, given[0])?;
        let stream = (count > 1).then(|| BigInt::from_napi_value(env, given[1])).transpose()?;
        Output::to_napi_value(env, tensors::take_tensor(handle, stream))
    }
}
