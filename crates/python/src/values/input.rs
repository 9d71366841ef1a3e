//! An expression from JavaScript, which has already held it to the limits on size and depth.

use std::ptr::null_mut;
use std::sync::Arc;

use napi::bindgen_prelude::BigInt;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyReferenceError, PySystemError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PySet, PyTuple};
use smallvec::SmallVec;
use strided_boundary::python_tag as tag;

use super::{Text, integer, methods};
use crate::exchange::view::LentTensor;
use crate::interpreter::{package, symbols};
use crate::javascript::{JsValue, Kept};

/// It holds its own references, so it can wait in a queue while JavaScript disposes of its own.
pub enum Input {
    None,
    Bool(bool),
    Int(i64),
    BigInt(BigInt),
    Float(f64),
    String(Text),
    /// `None` if the object has been released.
    Object(Option<Arc<Py<PyAny>>>),
    /// By its number.
    Helper(usize),
    /// The tag, and what follows it.
    Compound(u32, Vec<Input>),
    /// A tensor, and its dtype as JSON.
    Lent(Arc<LentTensor>, Box<Input>),
    Kept(Kept),
}

pub fn released() -> PyErr {
    PyReferenceError::new_err("a Python object was released while it was being passed to Python")
}

impl Input {
    pub fn evaluate(mut self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        self.take(py)
    }

    /// Evaluates it once, where it lies. The commonest values cost no call.
    #[inline(always)]
    pub fn take<'py>(&mut self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::Object(object) => Ok(object.take().ok_or_else(released)?.bind(py).clone()),
            Self::Int(value) => (*value).into_bound_py_any(py),
            Self::None => Ok(py.None().into_bound(py)),
            other => std::mem::replace(other, Self::None).evaluate_any(py),
        }
    }

    fn evaluate_any(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            Self::Object(_) | Self::Int(_) | Self::None => self.evaluate(py),
            Self::Helper(number) => package::numbered(py, number).cloned().ok_or_else(released),
            Self::Bool(value) => value.into_bound_py_any(py),
            Self::Float(value) => value.into_bound_py_any(py),
            Self::String(text) => text.to_python(py).map(Bound::into_any),
            Self::BigInt(value) => integer::to_python(py, &value),
            Self::Compound(tag::CALL, mut parts) => match parts.split_at_mut(1) {
                ([Self::Compound(tag::METHOD, method)], rest) => call(py, method, rest),
                (callee, rest) => call(py, callee, rest),
            },
            Self::Compound(kind, parts) => {
                let parts = parts.into_iter().map(|part| part.evaluate(py));
                compound(py, kind, parts.collect::<PyResult<_>>()?)
            }
            Self::Lent(lent, dtype) => lent.into_view(dtype.evaluate(py)?),
            Self::Kept(kept) => JsValue(Arc::new(kept)).into_bound_py_any(py),
        }
    }

    #[inline(always)]
    pub(super) fn number(value: f64) -> Self {
        // Past 64 bits no library takes an int, and -0 would lose its sign.
        let whole = value as i64;
        let exact = (whole as f64).to_bits() == value.to_bits() && whole != i64::MAX;
        if exact { Self::Int(whole) } else { Self::Float(value) }
    }
}

type Parts<'py> = SmallVec<[Bound<'py, PyAny>; 6]>;

/// Makes a `CALL`, given its keywords and arguments. The callee is one value, or else the parts of a
/// `METHOD`, which is called without being bound first.
#[inline(always)]
pub fn call<'py>(
    py: Python<'py>,
    callee: &mut [Input],
    rest: &mut [Input],
) -> PyResult<Bound<'py, PyAny>> {
    let ([object @ .., function], [keywords, positional @ ..]) = (callee, rest) else {
        return Err(PySystemError::new_err("a call is cut short"));
    };
    let mut arguments = Parts::new();
    for part in object {
        arguments.push(part.take(py)?);
    }
    let function = function.take(py)?;
    let keywords = match keywords {
        Input::None => None,
        given => Some(given.take(py)?.cast_into::<PyDict>()?),
    };
    for part in positional {
        arguments.push(part.take(py)?);
    }
    // SAFETY: the GIL is held, and a `Bound` is laid out as the pointer that it holds.
    unsafe {
        let result = (symbols().vectorcall_dict)(
            function.as_ptr(),
            arguments.as_ptr().cast(),
            arguments.len(),
            keywords.as_ref().map_or(null_mut(), Bound::as_ptr),
        );
        Bound::from_owned_ptr_or_err(py, result)
    }
}

fn compound<'py>(py: Python<'py>, kind: u32, parts: Parts<'py>) -> PyResult<Bound<'py, PyAny>> {
    Ok(match kind {
        tag::ATTRIBUTE => parts[0].getattr(parts[1].cast()?)?,
        tag::METHOD => methods::bind(&parts[1], &parts[0])?,
        tag::TUPLE => PyTuple::new(py, parts)?.into_any(),
        tag::SET => PySet::new(py, parts)?.into_any(),
        tag::DICT => {
            let dict = PyDict::new(py);
            for entry in parts.chunks_exact(2) {
                dict.set_item(&entry[0], &entry[1])?;
            }
            dict.into_any()
        }
        _ => PyList::new(py, parts)?.into_any(),
    })
}
