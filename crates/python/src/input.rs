//! An expression from JavaScript.

use std::sync::Arc;

use napi::bindgen_prelude::{Array, BigInt, FromNapiValue};
use napi::{Error, ValueType, sys};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyReferenceError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PySet, PyTuple};
use strided_boundary::python_tag as tag;

use crate::exchange::view::{LentTensor, Loan};
use crate::handles;

/// It holds its own references, so it can wait in a queue while JavaScript disposes of its own.
pub enum Input {
    None,
    Bool(bool),
    Int(i64),
    BigInt(BigInt),
    Float(f64),
    String(String),
    /// `None` if the object has been released.
    Object(Option<Arc<Py<PyAny>>>),
    Attribute(Box<Input>, String),
    /// The callee, its keywords, then its arguments.
    Call(Vec<Input>),
    Container(u32, Vec<Input>),
    Lent(LentTensor),
}

pub fn released() -> PyErr {
    PyReferenceError::new_err("a Python object was released while it was being passed to Python")
}

impl Input {
    pub fn evaluate(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        match self {
            Self::None => Ok(py.None().into_bound(py)),
            Self::Bool(value) => value.into_bound_py_any(py),
            Self::Int(value) => value.into_bound_py_any(py),
            Self::Float(value) => value.into_bound_py_any(py),
            Self::String(value) => value.into_bound_py_any(py),
            Self::BigInt(BigInt { sign_bit, words }) => {
                let mut value = 0.into_bound_py_any(py)?;
                for &word in words.iter().rev() {
                    value = value.lshift(64)?.bitor(word)?;
                }
                if sign_bit { value.neg() } else { Ok(value) }
            }
            Self::Object(object) => Ok(object.ok_or_else(released)?.bind(py).clone()),
            Self::Attribute(owner, name) => owner.evaluate(py)?.getattr(name),
            Self::Call(parts) => {
                let parts = evaluate_all(py, parts)?;
                let keywords = parts[1].cast::<PyDict>().ok();
                parts[0].call(PyTuple::new(py, &parts[2..])?, keywords)
            }
            Self::Container(kind, items) => container(py, kind, evaluate_all(py, items)?),
            Self::Lent(lent) => lent.into_view(py),
        }
    }

    fn number(value: f64) -> Self {
        // Past 64 bits no library takes an int, and -0 would lose its sign.
        let whole = value as i64;
        let exact = (whole as f64).to_bits() == value.to_bits() && whole != i64::MAX;
        if exact { Self::Int(whole) } else { Self::Float(value) }
    }

    fn tagged(array: &Array<'_>) -> napi::Result<Self> {
        let rest = || (1..array.len()).map(|index| item(array, index)).collect::<napi::Result<_>>();
        let word = |index| Ok::<_, Error>(item::<BigInt>(array, index)?.get_u64().1 as usize);
        Ok(match item(array, 0)? {
            tag::OBJECT => Self::Object(handles::get(item(array, 1)?)),
            tag::ATTRIBUTE => Self::Attribute(Box::new(item(array, 1)?), item(array, 2)?),
            tag::CALL => Self::Call(rest()?),
            tag::FLOAT => Self::Float(item(array, 1)?),
            tag::LOAN => Self::Lent(LentTensor {
                // SAFETY: JavaScript puts each loan of the main addon in one expression.
                loan: unsafe { Loan::from_raw(word(1)?) },
                address: word(2)?,
                readonly: item(array, 3)?,
                device: (item(array, 4)?, item(array, 5)?),
                byte_length: usize::try_from(item::<i64>(array, 6)?).ok(),
                interface: item(array, 7)?,
            }),
            kind => Self::Container(kind, rest()?),
        })
    }
}

fn item<T: FromNapiValue>(array: &Array<'_>, index: u32) -> napi::Result<T> {
    array.get(index)?.ok_or_else(|| Error::from_reason("an expression is cut short"))
}

fn evaluate_all(py: Python<'_>, items: Vec<Input>) -> PyResult<Vec<Bound<'_, PyAny>>> {
    items.into_iter().map(|item| item.evaluate(py)).collect()
}

fn container<'py>(
    py: Python<'py>,
    kind: u32,
    items: Vec<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    Ok(match kind {
        tag::TUPLE => PyTuple::new(py, items)?.into_any(),
        tag::SET => PySet::new(py, items)?.into_any(),
        tag::DICT => {
            let dict = PyDict::new(py);
            for entry in items.chunks_exact(2) {
                dict.set_item(&entry[0], &entry[1])?;
            }
            dict.into_any()
        }
        _ => PyList::new(py, items)?.into_any(),
    })
}

impl FromNapiValue for Input {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        // SAFETY: the caller passes a live value of this environment, and each conversion is that
        // of its type.
        unsafe {
            Ok(match napi::type_of!(env, value)? {
                ValueType::Boolean => Self::Bool(bool::from_napi_value(env, value)?),
                ValueType::Number => Self::number(f64::from_napi_value(env, value)?),
                ValueType::BigInt => Self::BigInt(BigInt::from_napi_value(env, value)?),
                ValueType::String => Self::String(String::from_napi_value(env, value)?),
                ValueType::Object => Self::tagged(&Array::from_napi_value(env, value)?)?,
                _ => Self::None,
            })
        }
    }
}
