//! An expression from JavaScript, which has already held it to the limits on size and depth.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use napi::bindgen_prelude::{Array, BigInt, FromNapiValue, Unknown};
use napi::{Error, JsValue as _, ValueType, sys};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyReferenceError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PySet, PyTuple};
use smallvec::SmallVec;
use strided_boundary::python_tag as tag;

use super::{Text, integer};
use crate::exchange::loan::Loan;
use crate::exchange::view::LentTensor;
use crate::threads::{JsValue, Kept};
use crate::{handles, methods};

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
    /// The commonest values come first, where they cost no call.
    #[inline(always)]
    pub fn evaluate(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            Self::Object(object) => Ok(object.ok_or_else(released)?.bind(py).clone()),
            Self::Int(value) => value.into_bound_py_any(py),
            Self::None => Ok(py.None().into_bound(py)),
            other => other.evaluate_any(py),
        }
    }

    fn evaluate_any(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            Self::Object(_) | Self::Int(_) | Self::None => self.evaluate(py),
            Self::Bool(value) => value.into_bound_py_any(py),
            Self::Float(value) => value.into_bound_py_any(py),
            Self::String(text) => text.to_python(py).map(Bound::into_any),
            Self::BigInt(value) => integer::to_python(py, &value),
            Self::Compound(tag::CALL, parts) => call(py, parts.into_iter()),
            Self::Compound(kind, parts) => {
                let parts = parts.into_iter().map(|part| part.evaluate(py));
                compound(py, kind, parts.collect::<PyResult<_>>()?)
            }
            Self::Lent(lent, dtype) => lent.into_view(dtype.evaluate(py)?),
            Self::Kept(kept) => JsValue(Arc::new(kept)).into_bound_py_any(py),
        }
    }

    pub fn has_typed_arrays(&self) -> bool {
        match self {
            Self::Compound(_, parts) => parts.iter().any(Self::has_typed_arrays),
            other => matches!(other, Self::Lent(lent, _) if lent.is_javascripts),
        }
    }

    pub(super) fn number(value: f64) -> Self {
        // Past 64 bits no library takes an int, and -0 would lose its sign.
        let whole = value as i64;
        let exact = (whole as f64).to_bits() == value.to_bits() && whole != i64::MAX;
        if exact { Self::Int(whole) } else { Self::Float(value) }
    }
}

type Parts<'py> = SmallVec<[Bound<'py, PyAny>; 6]>;

/// Evaluates the parts of a `CALL`, and makes it. A method is called without being bound first.
#[inline]
pub fn call(py: Python<'_>, mut parts: impl Iterator<Item = Input>) -> PyResult<Bound<'_, PyAny>> {
    let mut arguments = Parts::new();
    let callee = match parts.next() {
        Some(Input::Compound(tag::METHOD, method)) => {
            for part in method {
                arguments.push(part.evaluate(py)?);
            }
            arguments.pop().ok_or_else(released)?
        }
        callee => callee.ok_or_else(released)?.evaluate(py)?,
    };
    let keywords = parts.next().ok_or_else(released)?.evaluate(py)?;
    for part in parts {
        arguments.push(part.evaluate(py)?);
    }
    let keywords = if keywords.is_none() { None } else { Some(keywords.cast()?) };
    callee.call(PyTuple::new(py, arguments)?, keywords)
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

fn item<T: FromNapiValue>(array: &Array<'_>, index: u32) -> napi::Result<T> {
    array.get(index)?.ok_or_else(|| Error::from_reason("an expression is cut short"))
}

/// Reads one expression.
#[derive(Default)]
pub(super) struct Reader {
    /// By number. A part that is used twice names its loans twice, but each is claimed once.
    loans: BTreeMap<i64, Arc<LentTensor>>,
}

impl Reader {
    fn read(&mut self, value: Unknown<'_>) -> napi::Result<Input> {
        let (env, raw) = (value.value().env, value.raw());
        // SAFETY: the value is live, and each conversion is that of its type.
        unsafe {
            Ok(match value.get_type()? {
                ValueType::Boolean => Input::Bool(bool::from_napi_value(env, raw)?),
                ValueType::Number => Input::number(f64::from_napi_value(env, raw)?),
                ValueType::BigInt => Input::BigInt(BigInt::from_napi_value(env, raw)?),
                ValueType::String => Input::String(Text::from_napi_value(env, raw)?),
                ValueType::Object => self.tagged(&Array::from_napi_value(env, raw)?)?,
                _ => Input::None,
            })
        }
    }

    fn tagged(&mut self, array: &Array<'_>) -> napi::Result<Input> {
        Ok(match item(array, 0)? {
            tag::OBJECT => Input::Object(handles::get(item(array, 1)?)),
            tag::KEPT => Input::Kept(item(array, 1)?),
            tag::FLOAT => Input::Float(item(array, 1)?),
            kind => {
                let mut parts = Vec::with_capacity(array.len() as usize - 1);
                for index in 1..array.len() {
                    parts.push(self.read_item(array, index)?);
                }
                self.compound(kind, parts)?
            }
        })
    }

    pub fn read_item(&mut self, array: &Array<'_>, index: u32) -> napi::Result<Input> {
        self.read(item(array, index)?)
    }

    /// What a tag and its parts stand for.
    #[inline]
    pub fn compound(&mut self, kind: u32, parts: Vec<Input>) -> napi::Result<Input> {
        if kind == tag::LOAN { self.lent(parts) } else { Ok(Input::Compound(kind, parts)) }
    }

    fn lent(&mut self, parts: Vec<Input>) -> napi::Result<Input> {
        use Input::{Bool, Int};
        let Ok([Int(number), dtype, Bool(is_contiguous), Bool(is_bytes), Bool(is_javascripts)]) =
            <[Input; 5]>::try_from(parts)
        else {
            return Err(Error::from_reason("a loan has the wrong parts"));
        };
        let lent = match self.loans.entry(number) {
            Entry::Occupied(claimed) => claimed.get().clone(),
            Entry::Vacant(slot) => {
                let loan = Loan::claim(number as u64).map_err(Error::from_reason)?;
                let lent = LentTensor { loan, is_contiguous, is_bytes, is_javascripts };
                slot.insert(Arc::new(lent)).clone()
            }
        };
        Ok(Input::Lent(lent, Box::new(dtype)))
    }
}

impl FromNapiValue for Input {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        // SAFETY: the caller passes a live value of this environment.
        Reader::default().read(unsafe { Unknown::from_napi_value(env, value) }?)
    }
}
