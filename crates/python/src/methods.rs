//! Bound methods, which JavaScript holds without their object: a forgotten `a.sum` would otherwise
//! keep a disposed array alive.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use strided_boundary::python_tag as tag;

use crate::values::Output;
use crate::{handles, type_info};

/// The output for `value`, an attribute of `object`, if it is a method that can be made again.
/// `known` is the handle of a function that JavaScript holds already.
pub fn unbind(
    value: &Bound<'_, PyAny>,
    object: &Bound<'_, PyAny>,
    known: i64,
) -> PyResult<Option<Output>> {
    let py = value.py();
    let is_method = type_info::of(value)?.method
        && !object.is_instance_of::<PyModule>()
        && value.getattr_opt(intern!(py, "__self__"))?.is_some_and(|this| this.is(object));
    if !is_method {
        return Ok(None);
    }
    if type_info::of(object)?.fixed {
        return Ok(Some(Output::Tagged(tag::METHOD, Vec::new())));
    }
    let function = match value.is_instance(method_type(py)?)? {
        true => Some(value.getattr(intern!(py, "__func__"))?),
        false => {
            let name = value.getattr(intern!(py, "__name__"))?;
            let makes_it = |function: &Bound<'_, PyAny>| {
                bind(function, object).and_then(|method| method.eq(value)).unwrap_or(false)
            };
            object.get_type().getattr(name.cast()?).ok().filter(makes_it)
        }
    };
    let Some(function) = function else { return Ok(None) };
    let is_known = handles::get(known).is_some_and(|known| function.is(&*known));
    let function = if is_known { Output::Bool(true) } else { Output::object(function) };
    Ok(Some(Output::Tagged(tag::METHOD, vec![function])))
}

/// The method that [`unbind`] took apart.
pub fn bind<'py>(
    function: &Bound<'py, PyAny>,
    object: &Bound<'py, PyAny>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = function.py();
    match type_info::of(function)?.descriptor {
        true => function.call_method1(intern!(py, "__get__"), (object, object.get_type())),
        false => method_type(py)?.call1((function, object)),
    }
}

fn method_type(py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
    static METHOD_TYPE: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    METHOD_TYPE.import(py, "types", "MethodType")
}
