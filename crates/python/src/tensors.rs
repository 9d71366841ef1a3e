//! The functions by which JavaScript takes a tensor from Python. Each deposits it with the main addon.

use napi::Env;
use napi::bindgen_prelude::BigInt;
use napi_derive::napi;
use pyo3::prelude::*;
use strided_boundary::python_tag as tag;
use strided_core::dlpack::DLDataType;

use crate::exchange::held;
use crate::exchange::import::{self, Ready, Taken};
use crate::values::{Input, Output, from_python, handles, released};

/// Deposits an object's versioned tensor, for a consumer on `stream`. Gives `true`, or the stream
/// that matters; `undefined` if the object has no DLPack.
#[napi]
#[inline]
pub fn take_tensor(_env: &Env, handle: i64, stream: Option<BigInt>) -> napi::Result<Output> {
    let (object, stream) = (handles::get(handle), stream.map(|stream| stream.get_i64().0));
    Ok(depositing(|py| import::take(object.ok_or_else(released)?.bind(py), stream)))
}

/// Calls an object's `__dlpack__` with the caller's own keywords, and deposits the tensor.
#[napi(catch_unwind)]
pub fn export_tensor(object_and_keywords: Input, versioned: bool) -> Output {
    depositing(|py| {
        let (object, keywords) = object_and_keywords.evaluate(py)?.extract()?;
        Ok(Some(Taken(import::export(&object, &keywords, versioned)?, Ready::Anywhere)))
    })
}

/// Deposits a versioned tensor of `size` bytes, which holds `keep_alive`.
#[napi(catch_unwind)]
pub fn hold_bytes(keep_alive: Input, address: BigInt, size: i64, readonly: bool) -> Output {
    let (data, axes) = (address.get_u64().1 as *mut _, [size, 1].into_iter().collect());
    depositing(|py| {
        let managed = held::hold(keep_alive.evaluate(py)?, data, DLDataType::UINT8, axes, readonly);
        Ok(Some(Taken(managed, Ready::Anywhere)))
    })
}

/// The tensor is deposited last, once no more Python code can run and deposit another.
#[inline]
fn depositing(take: impl FnOnce(Python<'_>) -> PyResult<Option<Taken>>) -> Output {
    let on_stream = |producers| Output::Tagged(tag::TENSOR, vec![producers]);
    match from_python::or_failure(take) {
        Ok(Some(taken)) => match taken.deposit() {
            Ready::Anywhere => Output::Bool(true),
            Ready::OnConsumers => on_stream(Output::None),
            Ready::OnProducers(stream) => on_stream(Output::BigInt(stream.into())),
        },
        Ok(None) => Output::Missing,
        Err(failure) => failure,
    }
}
