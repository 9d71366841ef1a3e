//! Takes DLPack tensors from Python objects. This is the hot path of `StridedMemoryView.from`.

use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use strided_core::Code;
use strided_core::dlpack::{DLDevice, FLAG_READ_ONLY, Managed};

use super::held::{self, Axes};
use super::{capsule, loan, numpy, torch};
use crate::interpreter::package::{self, Helper};
use crate::types::{self, TypeInfo};

/// On which stream a tensor's data is ready.
#[derive(Clone, Copy)]
pub enum Ready {
    /// No stream was named, or the memory has none.
    Anywhere,
    OnConsumers,
    OnProducers(u64),
}

/// A tensor that has been taken from Python.
pub struct Taken(pub Managed, pub Ready);

impl Taken {
    /// Hands the tensor to the main addon.
    #[inline]
    pub fn deposit(self) -> Ready {
        let versioned = self.0.is_versioned();
        // SAFETY: the struct is live and of that kind, and we give it up.
        unsafe { (loan::table().deposit)(self.0.into_raw(), versioned) };
        self.1
    }
}

/// The `Export` of `_strided/dlpack.py`.
#[derive(FromPyObject)]
struct Export<'py>(Bound<'py, PyAny>, bool, bool, Bound<'py, PyAny>);

/// Gives a versioned tensor; `None` if the object has no DLPack.
#[inline]
pub fn take(object: &Bound<'_, PyAny>, stream: Option<i64>) -> PyResult<Option<Taken>> {
    let py = object.py();
    let info = types::info(object)?;
    if info.numpy {
        // SAFETY: the type info says that the type is exactly that.
        if let Some(managed) = unsafe { numpy::export(object) } {
            return Ok(Some(Taken(managed, Ready::Anywhere)));
        }
    }
    if let Some(table) = info.table {
        let exported = match info.torch {
            true => torch::export(object, table)?,
            false => {
                table.export(object).map(|it| adopt(object, info, it, None, 0, true)).transpose()?
            }
        };
        if let Some((managed, device)) = exported {
            let ready = match device.device_type {
                DLDevice::CUDA | DLDevice::CUDA_MANAGED => {
                    Ready::OnProducers(table.work_stream(py, device)?)
                }
                _ => Ready::Anywhere,
            };
            return Ok(Some(Taken(managed, ready)));
        }
    }
    let export = match object.is_instance_of::<PyCapsule>() {
        true => Some(Export(object.clone(), stream.is_some(), false, py.None().into_bound(py))),
        false => package::call(py, Helper::EXPORT_FOR_VIEW, (object, stream))?.extract()?,
    };
    export.map(|export| consume(object, info, export, true)).transpose()
}

/// Calls `__dlpack__` with a JavaScript consumer's keywords, and gives the struct that it asked for.
pub fn export<'py>(
    object: &Bound<'py, PyAny>,
    keywords: &Bound<'py, PyAny>,
    versioned: bool,
) -> PyResult<Managed> {
    let export = package::call(object.py(), Helper::EXPORT, (object, keywords))?.extract()?;
    Ok(consume(object, types::info(object)?, export, versioned)?.0)
}

fn consume(
    object: &Bound<'_, PyAny>,
    info: TypeInfo,
    Export(capsule, is_ordered, is_immutable, keeper): Export<'_>,
    versioned: bool,
) -> PyResult<Taken> {
    let flags = u64::from(is_immutable) * FLAG_READ_ONLY;
    let keeper = (!keeper.is_none()).then(|| keeper.unbind());
    let (managed, _) = adopt(object, info, capsule::consume(&capsule)?, keeper, flags, versioned)?;
    Ok(Taken(managed, if is_ordered { Ready::OnConsumers } else { Ready::Anywhere }))
}

/// Checks a producer's tensor, and gives it a deleter that is safe anywhere, and `more_flags`.
fn adopt(
    object: &Bound<'_, PyAny>,
    info: TypeInfo,
    managed: Managed,
    keeper: Option<Py<PyAny>>,
    more_flags: u64,
    versioned: bool,
) -> PyResult<(Managed, DLDevice)> {
    let refuse = |message| package::refusal(object.py(), Code::Protocol, message);
    let (tensor, flags) = managed.tensor().map_err(|error| refuse(error.message))?;
    let mut axes = Axes::new();
    if info.torch {
        // SAFETY: the struct is PyTorch's, and has just been made.
        axes = unsafe { torch::axes_of(&tensor) };
        torch::check_bounds(object, &tensor, &axes)?;
    }
    if !versioned && flags & FLAG_READ_ONLY != 0 {
        return Err(refuse("read-only data needs maxVersion [1, 0] or later".into()));
    }
    let flags = versioned.then_some(flags | more_flags);
    Ok((held::wrap(Some(managed), tensor, flags, keeper, axes), tensor.device))
}
