//! Takes DLPack tensors from Python objects. This is the hot path of `StridedMemoryView.from`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use strided_boundary::python_tag as tag;
use strided_core::dlpack::{DLDevice, FLAG_READ_ONLY, Managed, VERSION};

use super::{call_method, capsule, check, held, numpy, refusal, torch};
use crate::output::Output;
use crate::runtime::helpers;
use crate::type_info::{self, TypeInfo};

/// Gives a versioned tensor, with the stream that matters if one does; or `Missing` if the object
/// has no DLPack.
pub fn take(object: &Bound<'_, PyAny>, stream: Option<i64>) -> PyResult<Output> {
    let py = object.py();
    let info = type_info::of(object)?;
    if info.numpy {
        // SAFETY: the type info says that the type is exactly that.
        if let Some(managed) = unsafe { numpy::export(object) } {
            return Ok(Output::Tensor(managed));
        }
    }
    if let Some(table) = info.table.filter(|_| info.torch)
        && let Some(managed) = torch::export(object, table)?
    {
        return Ok(Output::Tensor(managed));
    }
    if let Some(table) = info.table
        && let Some(managed) = table.export(object)
    {
        let (managed, device) = adopt(object, info, managed, true)?;
        return Ok(match has_streams(device.device_type) {
            true => on_stream(managed, table.work_stream(py, device)? as i64, true),
            false => Output::Tensor(managed),
        });
    }
    if info.torch || info.masked {
        check(object)?;
    }
    let (capsule, stream) = if info.dlpack || object.hasattr(intern!(py, "__dlpack__"))? {
        let stream = match stream {
            Some(_) if has_streams(device_type(object)?) => stream,
            _ => None,
        };
        (ask(object, info, stream)?, stream)
    } else if object.is_instance_of::<PyCapsule>() {
        (object.clone(), stream)
    } else {
        return Ok(Output::Missing);
    };
    let (managed, _) = adopt(object, info, capsule::consume(&capsule)?, true)?;
    Ok(match stream {
        Some(stream) => on_stream(managed, stream, false),
        None => Output::Tensor(managed),
    })
}

/// Calls `__dlpack__` with a JavaScript consumer's keywords, and gives the struct that it asked for.
pub fn export(
    object: &Bound<'_, PyAny>,
    keywords: &Bound<'_, PyDict>,
    versioned: bool,
) -> PyResult<Output> {
    let capsule = helpers(object.py()).call_method1("export_dlpack", (object, keywords))?;
    let managed = capsule::consume(&capsule)?;
    Ok(Output::Tensor(adopt(object, type_info::of(object)?, managed, versioned)?.0))
}

fn has_streams(device_type: i32) -> bool {
    matches!(device_type, DLDevice::CUDA | DLDevice::CUDA_MANAGED)
}

fn device_type(object: &Bound<'_, PyAny>) -> PyResult<i32> {
    object.call_method0(intern!(object.py(), "__dlpack_device__"))?.get_item(0)?.extract()
}

fn on_stream(managed: Managed, stream: i64, is_producers: bool) -> Output {
    let stream = Output::BigInt(stream.into());
    Output::Tagged(tag::TENSOR, vec![Output::Tensor(managed), stream, Output::Bool(is_producers)])
}

fn ask<'py>(
    object: &Bound<'py, PyAny>,
    info: TypeInfo,
    stream: Option<i64>,
) -> PyResult<Bound<'py, PyAny>> {
    static CONSTANTS: PyOnceLock<(Py<PyTuple>, Py<PyAny>)> = PyOnceLock::new();
    let py = object.py();
    let (keywords, version) = CONSTANTS.get_or_try_init(py, || {
        let keywords = PyTuple::new(py, [intern!(py, "stream"), intern!(py, "max_version")])?;
        PyResult::Ok((keywords.unbind(), (VERSION.major, VERSION.minor).into_py_any(py)?))
    })?;
    let method = intern!(py, "__dlpack__");
    // Always given, as PyTorch's default is not None but "do not order".
    let stream = stream.into_bound_py_any(py)?;
    let slowly = |exact: bool| {
        let keywords = PyDict::new(py);
        keywords.set_item("stream", &stream)?;
        if exact {
            keywords.set_item("max_version", version)?;
            keywords.set_item("copy", false)?;
        }
        object.call_method(method, (), Some(&keywords))
    };
    if info.lent {
        // One of our own views, on its way back: it must not copy to spare PyTorch.
        return slowly(true);
    }
    match call_method(method, [object, &stream, version.bind(py)], Some(keywords.bind(py))) {
        Err(error) if error.is_instance_of::<PyTypeError>(py) => slowly(false),
        result => result,
    }
}

fn adopt(
    object: &Bound<'_, PyAny>,
    info: TypeInfo,
    managed: Managed,
    versioned: bool,
) -> PyResult<(Managed, DLDevice)> {
    let (tensor, flags) = managed.tensor().map_err(|error| refusal(object.py(), error.message))?;
    if info.torch {
        torch::check_exported(object, &tensor)?;
    }
    if !versioned && flags & FLAG_READ_ONLY != 0 {
        return Err(refusal(object.py(), "read-only data needs maxVersion [1, 0] or later".into()));
    }
    let flags = flags | (u64::from(info.immutable) * FLAG_READ_ONLY);
    Ok((held::wrap(managed, tensor, versioned.then_some(flags)), tensor.device))
}
