//! Bound methods, which JavaScript holds without their object: a forgotten `a.sum` would otherwise
//! keep a disposed array alive.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyType};
use strided_boundary::python_tag as tag;

use super::output::{Function, Output};
use super::{from_python, handles};
use crate::interpreter::package::{self, Helper};
use crate::types;

/// Reads an attribute, or else an item. Both may be missing. `known` is the handle of a function that JavaScript holds
/// already, and need not hold anew.
#[inline(always)]
pub fn attribute(
    object: &Bound<'_, PyAny>,
    name: &Bound<'_, PyString>,
    known: i64,
    output: &mut Output,
) -> PyResult<()> {
    match object.getattr_opt(name)? {
        None if types::info(object)?.items => {
            *output =
                from_python::value(package::call(name.py(), Helper::OWN_ITEM, (object, name))?)?;
        }
        None => *output = Output::Missing,
        Some(value) => from_python::set(output, value, |value| member(object, value, known))?,
    }
    Ok(())
}

fn member(object: &Bound<'_, PyAny>, value: Bound<'_, PyAny>, known: i64) -> PyResult<Output> {
    if let Some(primitive) = from_python::primitive(&value)? {
        return Ok(primitive);
    }
    let held = |function: Bound<'_, PyAny>| match handles::holds(known, &function) {
        true => Function::Known(known),
        false => Function::New(function.unbind().into()),
    };
    let info = types::info(&value)?;
    if object.is_instance_of::<PyModule>() {
        if info.function {
            return Ok(Output::Function(tag::FUNCTION, held(value)));
        }
    } else if info.method && is_bound_to(&value, object)? {
        if types::info(object)?.fixed {
            return Ok(Output::Function(tag::METHOD, Function::ByName));
        }
        if let Some(function) = unbind(&value, object)? {
            return Ok(Output::Function(tag::METHOD, held(function)));
        }
    }
    from_python::of_other_type(info, value)
}

fn is_bound_to(method: &Bound<'_, PyAny>, object: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(method.getattr_opt(intern!(method.py(), "__self__"))?.is_some_and(|this| this.is(object)))
}

/// The function of a method of `object`, if the method can be made again from that.
fn unbind<'py>(
    value: &Bound<'py, PyAny>,
    object: &Bound<'py, PyAny>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let py = value.py();
    Ok(match value.is_exact_instance(method_type(py)?) {
        true => Some(value.getattr(intern!(py, "__func__"))?),
        false => {
            let name = value.getattr(intern!(py, "__name__"))?;
            let makes_it = |function: &Bound<'_, PyAny>| {
                bind(function, object).and_then(|method| method.eq(value)).unwrap_or(false)
            };
            object.get_type().getattr(name.cast()?).ok().filter(makes_it)
        }
    })
}

/// The method that [`unbind`] took apart.
pub fn bind<'py>(
    function: &Bound<'py, PyAny>,
    object: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = function.py();
    match types::info(function)?.descriptor {
        true => function.call_method1(intern!(py, "__get__"), (object, object.get_type())),
        false => method_type(py)?.call1((function, object)),
    }
}

fn method_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static METHOD_TYPE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    METHOD_TYPE.import(py, "types", "MethodType")
}
