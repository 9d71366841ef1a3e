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
    Lent(Arc<LentTensor>),
    Kept(Kept),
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
            Self::String(text) => text.to_python(py).map(Bound::into_any),
            Self::BigInt(value) => integer::to_python(py, &value),
            Self::Object(object) => Ok(object.ok_or_else(released)?.bind(py).clone()),
            Self::Compound(kind, parts) => {
                let parts = parts.into_iter().map(|part| part.evaluate(py));
                compound(py, kind, parts.collect::<PyResult<_>>()?)
            }
            Self::Lent(lent) => lent.into_view(py),
            Self::Kept(kept) => JsValue(Arc::new(kept)).into_bound_py_any(py),
        }
    }

    pub fn has_typed_arrays(&self) -> bool {
        match self {
            Self::Compound(_, parts) => parts.iter().any(Self::has_typed_arrays),
            other => matches!(other, Self::Lent(lent) if lent.is_javascripts),
        }
    }

    fn number(value: f64) -> Self {
        // Past 64 bits no library takes an int, and -0 would lose its sign.
        let whole = value as i64;
        let exact = (whole as f64).to_bits() == value.to_bits() && whole != i64::MAX;
        if exact { Self::Int(whole) } else { Self::Float(value) }
    }
}

fn compound<'py>(
    py: Python<'py>,
    kind: u32,
    parts: Vec<Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    Ok(match kind {
        tag::ATTRIBUTE => parts[0].getattr(parts[1].cast()?)?,
        tag::METHOD => methods::bind(&parts[1], &parts[0])?,
        tag::CALL => {
            parts[0].call(PyTuple::new(py, &parts[2..])?, parts[1].cast::<PyDict>().ok())?
        }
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
struct Reader {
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
            tag::LOAN => Input::Lent(match self.loans.entry(item(array, 1)?) {
                Entry::Occupied(claimed) => claimed.get().clone(),
                Entry::Vacant(slot) => {
                    let loan = Loan::claim(*slot.key() as u64).map_err(Error::from_reason)?;
                    slot.insert(Arc::new(lent_tensor(loan, array)?)).clone()
                }
            }),
            kind => {
                let mut parts = Vec::with_capacity(array.len() as usize - 1);
                for index in 1..array.len() {
                    parts.push(self.read(item(array, index)?)?);
                }
                Input::Compound(kind, parts)
            }
        })
    }
}

fn lent_tensor(loan: Loan, array: &Array<'_>) -> napi::Result<LentTensor> {
    Ok(LentTensor {
        loan,
        address: item::<BigInt>(array, 2)?.get_u64().1 as usize,
        readonly: item(array, 3)?,
        device: (item(array, 4)?, item(array, 5)?),
        byte_length: usize::try_from(item::<i64>(array, 6)?).ok(),
        interface: item(array, 7)?,
        is_javascripts: array.len() > 8,
    })
}

impl FromNapiValue for Input {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> napi::Result<Self> {
        // SAFETY: the caller passes a live value of this environment.
        Reader::default().read(unsafe { Unknown::from_napi_value(env, value) }?)
    }
}
