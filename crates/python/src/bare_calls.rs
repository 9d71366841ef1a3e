//! The functions of every call, attribute and import, as bare callbacks.

use napi::bindgen_prelude::Object;
use napi::sys::napi_value;
use napi::{Env, Result};
use napi_derive::napi;
use smallvec::SmallVec;
use strided_bare_calls::{callback, replace};
use strided_boundary::python_tag as tag;

use crate::tensors;
use crate::values::{self, Given, Input, Slots, from_python, handles, methods};

#[napi(module_exports)]
pub fn replace_with_bare_calls(exports: Object, env: Env) -> Result<()> {
    // Node unloads an addon with the last worker that uses it, but its threads and memory live on.
    strided_core::library::pin(replace_with_bare_calls as *const _);
    replace(
        env,
        exports,
        &[
            ("evaluate", callback!(evaluate: given)),
            ("attribute", callback!(attribute: given)),
            ("release", callback!(release: handle)),
            ("takeTensor", callback!(tensors::take_tensor: handle, stream)),
        ],
    )
}

/// Evaluates an expression.
#[napi(ts_return_type = "Output")]
#[inline(always)]
pub fn evaluate(_env: &Env, given: Given) -> Result<napi_value> {
    let mut slots = Slots::new(given)?;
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
        let value = values::call(py, callee, rest).inspect_err(|_| parts.clear())?;
        from_python::set(output, value, from_python::value)
    })
}

/// Reads an attribute, which may be missing. The slots have an object and then a name.
#[napi(ts_return_type = "Output")]
#[inline(always)]
pub fn attribute(_env: &Env, given: Given) -> Result<napi_value> {
    let mut slots = Slots::new(given)?;
    let (known, mut object, mut name) = (slots.known_function(), Input::None, Input::None);
    slots.read(&mut object)?;
    slots.read(&mut name)?;
    slots.answer(|py, output| {
        methods::attribute(&object.take(py)?, name.take(py)?.cast()?, known, output)
    })
}

/// Releases the object now.
#[napi]
#[inline]
pub fn release(_env: &Env, handle: i64) -> Result<()> {
    handles::release(handle);
    Ok(())
}
