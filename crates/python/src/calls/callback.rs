//! Calls from Python to a JavaScript function. `_strided/callbacks.py` chooses among them.

use std::cell::Cell;
use std::ptr::null_mut;

use napi::Env;
use napi::bindgen_prelude::FromNapiValue;
use napi::sys::{self, napi_env};
use pyo3::exceptions::{
    PyRecursionError, PyReferenceError, PyRuntimeError, PySystemExit, PyTypeError,
};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smallvec::SmallVec;
use strided_boundary::python_tag as tag;

use super::patience;
use super::{request, run};
use crate::interpreter::{Permit, package};
use crate::javascript::{JsValue, Kept};
use crate::values::{Input, Output, call_javascript, from_python};

/// The stack that callbacks may fill by nesting. Neither language counts the other's frames, and
/// V8 would leave Python almost none of a worker's 4 MB.
const NESTING_BYTES: usize = 1 << 20;

/// They go on JavaScript's stack, and must fit there twice.
const MOST_ARGUMENTS: usize = 1 << 14;

thread_local! {
    /// An address in the frame of the outermost callback, or 0.
    static OUTERMOST: Cell<usize> = const { Cell::new(0) };
    /// The lowest address at which JavaScript was found to have stack left.
    static DEEPEST: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// One level of callback on this thread.
struct Level {
    outermost: usize,
    _permit: Permit,
}

impl Level {
    fn enter(function: &Kept) -> PyResult<Self> {
        let permit = Permit::take().filter(|_| !function.thread.has_ended());
        let _permit = permit.ok_or_else(|| patience::ended(&function.thread))?;
        if function.is_collected() {
            return Err(PyReferenceError::new_err(
                "this JavaScript callback was freed, with the object that it referred back to",
            ));
        }
        let (outermost, here) = (OUTERMOST.get(), &raw const function as usize);
        if outermost == 0 {
            OUTERMOST.set(here);
        } else if outermost.abs_diff(here) > NESTING_BYTES {
            return Err(too_deep());
        }
        Ok(Self { outermost, _permit })
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        OUTERMOST.set(self.outermost);
    }
}

fn too_deep() -> PyErr {
    PyRecursionError::new_err("calls between Python and JavaScript have filled the stack")
}

/// Calls the function, if this is its thread and JavaScript may run now. Otherwise gives `MISSING`.
#[pyfunction]
pub fn call_now<'py>(
    function: &JsValue,
    arguments: &Bound<'py, PyTuple>,
    keywords: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = arguments.py();
    if !function.can_call() {
        return Ok(package::missing(py).clone());
    }
    let _level = Level::enter(&function.0)?;
    let arguments = pack(arguments, keywords)?;
    py.detach(|| call_here(&function.0, &arguments))?.evaluate(py)
}

/// Has the event loop call the function, and waits. A thread that runs an asyncio loop
/// gets an awaitable for a promise, and any other waits for that too.
#[pyfunction]
pub fn call_and_wait<'py>(
    function: &JsValue,
    arguments: &Bound<'py, PyTuple>,
    keywords: &Bound<'py, PyDict>,
    is_on_loop: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let py = arguments.py();
    let _level = Level::enter(&function.0)?;
    request::ask(
        py,
        &function.0,
        pack(arguments, keywords)?.into_vec(),
        run::current(),
        is_on_loop,
    )?
    .evaluate(py)
}

/// Has the event loop call the function, and then settle `promise`.
#[pyfunction]
pub fn call_later(
    function: &JsValue,
    arguments: &Bound<'_, PyTuple>,
    keywords: &Bound<'_, PyDict>,
    promise: Bound<'_, PyAny>,
) -> PyResult<()> {
    let _level = Level::enter(&function.0)?;
    let (function, arguments) = (function.0.clone(), pack(arguments, keywords)?);
    let (promise, thread) = (from_python::object(promise), function.thread.clone());
    // SAFETY: a message runs in a scope of the function's thread, without the GIL.
    thread.post(move |env| _ = unsafe { call_javascript(env, &function, &promise, &arguments) });
    Ok(())
}

type Arguments = SmallVec<[Output; 3]>;

/// The arguments, with any keywords as a last dict.
#[inline(always)]
fn pack(arguments: &Bound<'_, PyTuple>, keywords: &Bound<'_, PyDict>) -> PyResult<Arguments> {
    if arguments.len() > MOST_ARGUMENTS {
        let message = format!("a callback takes at most {MOST_ARGUMENTS} arguments; pass a list");
        return Err(PyTypeError::new_err(message));
    }
    let mut items = Arguments::new();
    for (at, argument) in arguments.iter().enumerate() {
        items.push(Output::Missing);
        from_python::set(&mut items[at], argument, from_python::value)?;
    }
    if !keywords.is_empty() {
        let entries = keywords.iter().flat_map(|(name, value)| [name, value]);
        items.push(Output::Tagged(
            tag::DICT,
            entries.map(from_python::value).collect::<PyResult<_>>()?,
        ));
    }
    Ok(items)
}

/// Gives the expression for the function's outcome.
fn call_here(function: &Kept, arguments: &[Output]) -> PyResult<Input> {
    let env = function.thread.env_if_here();
    let env = env.ok_or_else(|| PyRuntimeError::new_err("this is not the function's thread"))?;
    // One synchronous call may make millions of these, so each has a scope of its own.
    let outcome = Env::from_raw(env).run_in_scope(|| {
        // SAFETY: this is the environment's thread, a scope is open, and the GIL is not held.
        if !unsafe { has_stack_for(env, function) } {
            // SAFETY: as above.
            return Ok(Err(unsafe { cut_short(env) }));
        }
        // SAFETY: as above.
        Ok(unsafe {
            let answer = call_javascript(env, function, &Output::Missing, arguments);
            answer
                .and_then(|answer| Input::from_napi_value(env, answer))
                .map_err(|_| cut_short(env))
        })
    });
    outcome.unwrap_or_else(|error| Err(PyRuntimeError::new_err(error.to_string())))
}

/// Python's frames may have passed V8's limit, and Node 24 crashes if JavaScript is entered far
/// beyond it. A lookup through the proxy that is the function's prototype tests the limit from C++.
///
/// # Safety
/// `env` is the environment of this thread, which is the function's, and a scope is open.
unsafe fn has_stack_for(env: napi_env, function: &Kept) -> bool {
    let mut found = false;
    let here = &raw const found as usize;
    if here < DEEPEST.get() {
        // SAFETY: the caller's promise, and the output is writable. N-API refuses a null object.
        let status = unsafe {
            sys::napi_has_element(env, function.value().unwrap_or(null_mut()), 0, &mut found)
        };
        if status != sys::Status::napi_ok {
            return false;
        }
        DEEPEST.set(here);
    }
    true
}

/// JavaScript catches all that a callback throws, unless it has no stack left or is being stopped.
///
/// # Safety
/// `env` is the environment of this thread, and a scope is open.
unsafe fn cut_short(env: napi_env) -> PyErr {
    let (mut thrown, mut kind) = (null_mut(), sys::ValueType::napi_undefined);
    // SAFETY: the caller's promise, and the outputs are writable.
    unsafe {
        sys::napi_get_and_clear_last_exception(env, &mut thrown);
        sys::napi_typeof(env, thrown, &mut kind);
    }
    match kind {
        sys::ValueType::napi_object => too_deep(),
        _ => PySystemExit::new_err("JavaScript was stopped during a callback"),
    }
}
