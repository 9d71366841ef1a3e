//! Makes outputs of Python's values and exceptions.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyFloat, PyInt, PyString};
use pyo3::{ffi, intern};
use strided_boundary::python_tag as tag;
use strided_core::{Code, MAX_SAFE_INTEGER, fork};

use super::{Output, integer, size, text};
use crate::exchange::numpy;
use crate::interpreter;
use crate::interpreter::package::{self, Helper};
use crate::javascript::JsValue;
use crate::types::{self, Scalar, TypeInfo};

/// Runs `work` with the GIL.
#[inline]
pub fn run(work: impl FnOnce(Python<'_>) -> PyResult<Output>) -> Output {
    or_failure(work).unwrap_or_else(|failure| failure)
}

/// Runs `work` with the GIL, and gives its value or the output for its failure.
#[inline(always)]
pub fn or_failure<T>(work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Output> {
    let outcome = interpreter::attach(|py| {
        let result = work(py);
        if fork::is_child() {
            end_child(py, result.as_ref().err());
        }
        result.map_err(|error| raised(py, error))
    });
    outcome.unwrap_or_else(|| {
        Err(Output::failure(Code::Closed, "Python has shut down, as the process is exiting"))
    })
}

#[cold]
fn raised(py: Python<'_>, error: PyErr) -> Output {
    let exception = error.into_value(py).into_bound(py);
    let part = |part: Bound<'_, PyAny>| match part.cast::<JsValue>() {
        Ok(thrown) => Ok(Output::Tagged(tag::KEPT, vec![Output::Kept(thrown.get().0.clone())])),
        Err(_) => self::value(part),
    };
    let parts = package::call(py, Helper::DESCRIBE_ERROR, (&exception,))
        .and_then(|parts| parts.try_iter()?.map(|item| part(item?)).collect());
    // At the recursion limit no Python function can run.
    let bare = |_| {
        let name = exception.get_type().name().map(|name| name.to_string()).unwrap_or_default();
        let texts = [Code::Python.name(), &name, "", ""].map(|text| Output::String(text.into()));
        texts.into_iter().chain([object(exception.clone().into_any())]).collect()
    };
    Output::Tagged(tag::ERROR, parts.unwrap_or_else(bare))
}

/// A primitive by value, and anything else by reference.
pub fn value(value: Bound<'_, PyAny>) -> PyResult<Output> {
    match primitive(&value)? {
        Some(primitive) => Ok(primitive),
        None => of_other_type(types::info(&value)?, value),
    }
}

/// The same for a value that is none of Python's own primitives.
#[inline]
pub fn of_other_type(info: TypeInfo, value: Bound<'_, PyAny>) -> PyResult<Output> {
    Ok(match info.scalar {
        Some(Scalar::Bool) => Output::Bool(value.is_truthy()?),
        Some(Scalar::Float) => Output::Number(value.extract()?),
        Some(Scalar::Int) => integer::to_output(&value.py().get_type::<PyInt>().call1((&value,))?)?,
        None if info.coroutine => Output::Coroutine(Arc::new(value.unbind())),
        None => match info.truth.then(|| truth_of(info, &value)).transpose()?.flatten() {
            Some(truth) => Output::Bool(truth),
            None => object(value),
        },
    })
}

/// The value of a boolean array with no axes. Most arrays are ruled out without running Python code.
fn truth_of(info: TypeInfo, array: &Bound<'_, PyAny>) -> PyResult<Option<bool>> {
    let py = array.py();
    let has_axes = || array.getattr(intern!(py, "ndim"))?.is_truthy();
    // SAFETY: the type info says that the type is exactly NumPy's.
    if (info.numpy && !unsafe { numpy::is_truth(array) }) || (info.torch && has_axes()?) {
        return Ok(None);
    }
    package::call(py, Helper::TRUTH_OF, (array,))?.extract()
}

/// Sets `output` to a plain number, or else to what `convert` makes of the value. Writing in
/// place is quicker than returning.
#[inline(always)]
pub fn set<'py>(
    output: &mut Output,
    value: Bound<'py, PyAny>,
    convert: impl FnOnce(Bound<'py, PyAny>) -> PyResult<Output>,
) -> PyResult<()> {
    match plain_number(&value) {
        Some(number) => *output = Output::Number(number),
        None => *output = convert(value)?,
    }
    Ok(())
}

/// The value of a `float`, or of an `int` that is a safe integer. Subclasses give `None`.
#[inline(always)]
fn plain_number(value: &Bound<'_, PyAny>) -> Option<f64> {
    if !value.is_exact_instance_of::<PyInt>() {
        return value.cast_exact::<PyFloat>().ok().map(PyFloatMethods::value);
    }
    let mut overflow = 0;
    // SAFETY: the GIL is held, and an `int` sets no exception.
    let whole = unsafe { ffi::PyLong_AsLongLongAndOverflow(value.as_ptr(), &mut overflow) };
    (overflow == 0 && whole.unsigned_abs() <= MAX_SAFE_INTEGER as u64).then_some(whole as f64)
}

pub fn object(value: Bound<'_, PyAny>) -> Output {
    let size = size::of(&value);
    Output::Object(Arc::new(value.unbind()), size)
}

#[inline]
pub fn primitive(value: &Bound<'_, PyAny>) -> PyResult<Option<Output>> {
    Ok(Some(if value.is_none() {
        Output::None
    } else if let Ok(flag) = value.cast::<PyBool>() {
        Output::Bool(flag.is_true())
    } else if let Ok(number) = value.cast::<PyFloat>() {
        Output::Number(number.value())
    } else if value.is_instance_of::<PyInt>() {
        integer::to_output(value)?
    } else if let Ok(string) = value.cast::<PyString>() {
        text::to_output(string)?
    } else if package::is_missing(value) {
        Output::Missing
    } else {
        return Ok(None);
    }))
}

/// Ends a forked child whose Python code has finished. It has no Node to return to.
#[cold]
fn end_child(py: Python<'_>, error: Option<&PyErr>) -> ! {
    let error = error.map(|error| error.clone_ref(py).into_value(py));
    let _ = package::call(py, Helper::END_CHILD, (error,));
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(1) }
}
