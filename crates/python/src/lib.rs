//! CPython inside the Node.js process: the addon behind `@strided/python`.
//!
//! JavaScript describes what it wants as an [`Input`] expression and gets an [`Output`] back. Both
//! are plain Rust data, so N-API is never called with the GIL held, nor Python without it. The
//! slow and wordy parts are in `python/`.

mod bare_calls;
mod dispatcher;
mod exchange;
mod handles;
mod input;
mod output;
mod runtime;
mod type_info;

use napi::bindgen_prelude::{BigInt, Object};
use napi::{Env, Error, Result};
use napi_derive::napi;
use pyo3::prelude::*;
use strided_core::bridge;
use strided_core::dlpack::DLDataType;

use crate::exchange::{import, view};
use crate::input::Input;
use crate::output::Output;

/// The version of all that passes between this addon and its package.
#[napi]
pub fn protocol() -> u32 {
    strided_boundary::PROTOCOL
}

/// The executable of the interpreter that some thread has started.
#[napi(catch_unwind)]
pub fn running() -> Option<String> {
    runtime::running()
}

/// Starts the interpreter unless it runs, joins this thread to it, and returns the helper module.
#[napi(catch_unwind)]
pub fn start(env: Env, settings: runtime::Settings, table: BigInt) -> Result<Output> {
    // SAFETY: the address is that of the main addon's table, which lives as long as the process.
    let table = unsafe { &*(table.get_u64().1 as *const bridge::Table) };
    view::connect(table).map_err(Error::from_reason)?;
    runtime::start(env, settings).map_err(Error::from_reason)?;
    Ok(Output::of(|py| Output::new(runtime::helpers(py).clone())))
}

/// Shuts the interpreter down, as the process is about to exit.
#[napi(catch_unwind)]
pub fn stop(env: Env) {
    runtime::stop(env);
}

/// Evaluates an expression. With `deep`, containers come back as their contents.
#[napi(catch_unwind)]
pub fn evaluate(expression: Input, deep: bool) -> Output {
    Output::of(|py| match expression.evaluate(py)? {
        value if deep => Output::deep(value),
        value => Output::new(value),
    })
}

/// Evaluates an expression on the dedicated thread, after those queued before it.
#[napi(catch_unwind, ts_return_type = "Promise<Output>")]
pub fn evaluate_async(env: &Env, expression: Input) -> Result<Object<'_>> {
    let (deferred, promise) = env.create_deferred()?;
    dispatcher::queue(expression, move |output| deferred.resolve(move |_| Ok(output)))?;
    Ok(promise)
}

/// Reads an attribute, which may be missing.
#[napi(catch_unwind)]
pub fn attribute(owner: Input, name: String) -> Output {
    Output::of(|py| {
        let owner = owner.evaluate(py)?;
        match owner.getattr_opt(name)? {
            None => Ok(Output::Missing),
            Some(value) if type_info::is_method_of(&value, &owner)? => Ok(Output::Method),
            Some(value) => Output::new(value),
        }
    })
}

/// Releases the object once `proxy` is collected. Releasing it may free `extra_bytes` that the
/// object does not own up to.
#[napi(catch_unwind)]
pub fn track(env: Env, handle: i64, proxy: Object<'_>, extra_bytes: i64) -> Result<()> {
    handles::track(env, handle, proxy, extra_bytes)
}

/// Releases the object now.
#[napi(catch_unwind)]
pub fn release(env: Env, handle: i64) {
    handles::release(env, handle);
}

/// Releases every object whose proxy has been collected.
#[napi(catch_unwind)]
pub fn sweep(env: Env) -> Result<()> {
    handles::sweep(env)
}

/// Ends a loan that never reached an expression.
#[napi(catch_unwind)]
pub fn end_loan(loan: BigInt) {
    // SAFETY: JavaScript hands over a loan of the main addon that it will not use again.
    drop(unsafe { view::Loan::from_raw(loan.get_u64().1 as usize) });
}

/// A versioned managed tensor from an object, for a consumer on `stream`.
#[napi(catch_unwind)]
#[inline]
pub fn take_tensor(handle: i64, stream: Option<BigInt>) -> Output {
    let (object, stream) = (handles::get(handle), stream.map(|stream| stream.get_i64().0));
    Output::of(|py| import::take(object.ok_or_else(input::released)?.bind(py), stream))
}

/// Calls an object's `__dlpack__` with the caller's own keywords, and takes the managed tensor.
#[napi(catch_unwind)]
pub fn export_tensor(object: Input, keywords: Input, versioned: bool) -> Output {
    Output::of(|py| {
        let keywords = keywords.evaluate(py)?;
        import::export(&object.evaluate(py)?, keywords.cast()?, versioned)
    })
}

/// Makes a versioned managed tensor of `size` bytes, which keeps `keep_alive` alive.
#[napi(catch_unwind)]
pub fn hold_bytes(keep_alive: Input, address: BigInt, size: i64, readonly: bool) -> Output {
    let (data, axes) = (address.get_u64().1 as *mut _, [size, 1].into_iter().collect());
    Output::of(|py| {
        let keep_alive = keep_alive.evaluate(py)?;
        Ok(Output::Tensor(exchange::held::hold(
            keep_alive,
            data,
            DLDataType::UINT8,
            axes,
            readonly,
        )))
    })
}
