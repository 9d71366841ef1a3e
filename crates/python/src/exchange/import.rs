//! Takes DLPack tensors from Python objects. This is the hot path of `StridedMemoryView.from`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyDict, PyTuple};
use pyo3::{IntoPyObjectExt, intern};
use strided_boundary::python_tag as tag;
use strided_core::dlpack::{DLDevice, FLAG_READ_ONLY, Managed, VERSION};

use super::{call_method, capsule, check, held, loan, numpy, refusal, torch};
use crate::runtime::helpers;
use crate::type_info::{self, TypeInfo};
use crate::values::Output;

/// A tensor that has been taken from Python.
pub struct Taken {
    managed: Managed,
    /// The stream that matters, if one does, and whether it is the producer's.
    stream: Option<(i64, bool)>,
}

impl From<Managed> for Taken {
    fn from(managed: Managed) -> Self {
        Self { managed, stream: None }
    }
}

impl Taken {
    /// Hands the tensor to the main addon, and gives what JavaScript must know of it.
    #[inline]
    pub fn deposit(self) -> Output {
        let versioned = self.managed.is_versioned();
        // SAFETY: the struct is live and of that kind, and we give it up.
        unsafe { (loan::table().deposit)(self.managed.into_raw(), versioned) };
        self.stream.map_or(Output::Bool(true), |(stream, is_producers)| {
            let parts = vec![Output::BigInt(stream.into()), Output::Bool(is_producers)];
            Output::Tagged(tag::TENSOR, parts)
        })
    }
}

/// Gives a versioned tensor; `None` if the object has no DLPack.
#[inline]
pub fn take(object: &Bound<'_, PyAny>, stream: Option<i64>) -> PyResult<Option<Taken>> {
    let py = object.py();
    let info = type_info::of(object)?;
    if info.numpy {
        // SAFETY: the type info says that the type is exactly that.
        if let Some(managed) = unsafe { numpy::export(object) } {
            return Ok(Some(managed.into()));
        }
    }
    if let Some(table) = info.table.filter(|_| info.torch)
        && let Some(managed) = torch::export(object, table)?
    {
        return Ok(Some(managed.into()));
    }
    if let Some(table) = info.table
        && let Some(managed) = table.export(object)
    {
        let (managed, device) = adopt(object, info, managed, true)?;
        let stream = has_streams(device.device_type).then(|| table.work_stream(py, device));
        let stream = stream.transpose()?.map(|stream| (stream as i64, true));
        return Ok(Some(Taken { managed, stream }));
    }
    if info.torch || info.masked {
        check(object)?;
    }
    if info.cupy {
        helpers(py).call_method1(intern!(py, "check_strides"), (object,))?;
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
        return Ok(None);
    };
    let (managed, _) = adopt(object, info, capsule::consume(&capsule)?, true)?;
    Ok(Some(Taken { managed, stream: stream.map(|stream| (stream, false)) }))
}

/// Calls `__dlpack__` with a JavaScript consumer's keywords, and gives the struct that it asked for.
pub fn export(
    object: &Bound<'_, PyAny>,
    keywords: &Bound<'_, PyDict>,
    versioned: bool,
) -> PyResult<Taken> {
    let info = type_info::of(object)?;
    let capsule = helpers(object.py()).call_method1("export_dlpack", (object, keywords))?;
    Ok(adopt(object, info, capsule::consume(&capsule)?, versioned)?.0.into())
}

fn has_streams(device_type: i32) -> bool {
    matches!(device_type, DLDevice::CUDA | DLDevice::CUDA_MANAGED)
}

fn device_type(object: &Bound<'_, PyAny>) -> PyResult<i32> {
    object.call_method0(intern!(object.py(), "__dlpack_device__"))?.get_item(0)?.extract()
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
    let stream = stream.map(|stream| if info.jax && stream == -1 { 1 } else { stream });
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
    let extra = if info.torch {
        // SAFETY: the struct is PyTorch's, and has just been made.
        let axes = unsafe { torch::axes_of(&tensor) };
        Some((torch::keep_exported(object, &tensor, &axes)?, axes))
    } else if info.numpy {
        let keeper = helpers(object.py()).call_method1("keep_base_tensor", (object,))?;
        Some((keeper, held::Axes::new()))
    } else {
        None
    };
    if !versioned && flags & FLAG_READ_ONLY != 0 {
        return Err(refusal(object.py(), "read-only data needs maxVersion [1, 0] or later".into()));
    }
    let flags = flags | (u64::from(info.jax) * FLAG_READ_ONLY);
    Ok((held::wrap(managed, tensor, versioned.then_some(flags), extra), tensor.device))
}
