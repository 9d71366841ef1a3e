//! PyTorch's tensors, whose exchange table exports some that it should refuse, and holds too little.

use std::ptr::null_mut;
use std::slice;

use pyo3::intern;
use pyo3::prelude::*;
use strided_boundary::type_code::{BCOMPLEX, BOOL, COMPLEX, INT, UINT};
use strided_core::Code;
use strided_core::dlpack::{DLDevice, DLTensor, Managed};

use super::held::{self, Axes};
use super::method::call_method;
use super::torch_flags;
use super::torch_storage::{self, Extent};
use crate::interpreter::package::{self, Helper};
use crate::types::ExchangeTable;

/// No heap lies this low. PyTorch adds a view's offset to NULL when a tensor has no storage.
const LOWEST_ADDRESS: usize = 1 << 22;

/// Raises if the tensor's memory is not the whole truth about its values.
#[cold]
fn check(tensor: &Bound<'_, PyAny>) -> PyResult<()> {
    package::call(tensor.py(), Helper::CHECK_TENSOR, (tensor,)).map(drop)
}

/// Raises if the tensor behind `exported` requires grad, is lazily conjugated or negated, or has no
/// memory. Only the questions that the dtype allows are asked.
fn check_exported(tensor: &Bound<'_, PyAny>, exported: &DLTensor) -> PyResult<()> {
    let py = tensor.py();
    let (is_exact, is_complex) = match exported.dtype.code {
        INT | UINT | BOOL => (true, false),
        code => (false, matches!(code, COMPLEX | BCOMPLEX)),
    };
    let is_suspect = (exported.data as usize) < LOWEST_ADDRESS
        || (!is_exact && tensor.getattr(intern!(py, "requires_grad"))?.is_truthy()?)
        || torch_flags::is_lazy(tensor, is_complex)?;
    if is_suspect { check(tensor) } else { Ok(()) }
}

/// The storage of a tensor's bytes. The tensor itself is not worth holding: `half()`, `set_` and
/// `.data =` all give it another.
fn storage_of<'py>(tensor: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    // Tensors with no storage are refused in better words.
    call_method(tensor, intern!(tensor.py(), "untyped_storage"))
        .or_else(|error| check(tensor).and(Err(error)))
}

/// An object that keeps the bytes that a tensor has now.
#[pyfunction]
pub fn keep_tensor<'py>(tensor: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    Ok(torch_storage::keep(tensor, storage_of(tensor)?, address_of(tensor)?)?.0)
}

fn address_of(tensor: &Bound<'_, PyAny>) -> PyResult<usize> {
    call_method(tensor, intern!(tensor.py(), "data_ptr"))?.extract()
}

/// A copy of the shape and strides, which belong to the tensor and change with it.
///
/// # Safety
/// The struct is PyTorch's, and no Python code has run since it was made.
pub unsafe fn axes_of(tensor: &DLTensor) -> Axes {
    let mut axes = Axes::new();
    if tensor.ndim > 0 && !tensor.strides.is_null() {
        for list in [tensor.shape, tensor.strides] {
            // SAFETY: both lists have `ndim` entries.
            axes.extend_from_slice(unsafe { slice::from_raw_parts(list, tensor.ndim as usize) });
        }
    }
    axes
}

/// Checks that what a tensor's `__dlpack__` gave lies within its storage.
pub fn check_bounds(tensor: &Bound<'_, PyAny>, exported: &DLTensor, axes: &Axes) -> PyResult<()> {
    // A copy, or the export of a subclass, may lie elsewhere.
    if address_of(tensor)? as u64 != (exported.data as u64).wrapping_add(exported.byte_offset) {
        return Ok(());
    }
    check_within(tensor.py(), torch_storage::extent_of(&storage_of(tensor)?)?, exported, axes)
}

/// Raises unless the tensor lies within its storage. A refused `resize_` leaves one that does not.
fn check_within(py: Python<'_>, storage: Extent, tensor: &DLTensor, axes: &Axes) -> PyResult<()> {
    let Extent { start, size } = storage;
    let (shape, strides) = axes.split_at(axes.len() / 2);
    if shape.contains(&0) {
        return Ok(());
    }
    let reach = |(&extent, &stride): (&i64, &i64)| i128::from(extent - 1) * i128::from(stride);
    let items = 1 + shape.iter().zip(strides).map(reach).sum::<i128>();
    let offset = tensor.data as i128 + i128::from(tensor.byte_offset) - start as i128;
    let end = offset + items * tensor.dtype.itemsize().unwrap_or(0) as i128;
    if offset >= 0 && end <= size as i128 {
        return Ok(());
    }
    let message = format!(
        "cannot view a tensor of shape {shape:?}, which reaches outside its storage of {size} \
         bytes; a refused resize_() leaves it so"
    );
    Err(package::refusal(py, Code::Bounds, message))
}

/// A versioned tensor that holds the bytes, and their device. The table only lends us the facts:
/// PyTorch's own struct costs more to make and to delete, and would not keep the bytes.
pub fn export(
    object: &Bound<'_, PyAny>,
    table: &ExchangeTable,
) -> PyResult<Option<(Managed, DLDevice)>> {
    let has_axes = |tensor: &DLTensor| tensor.ndim == 0 || !tensor.strides.is_null();
    let Some(tensor) = table.borrow(object).filter(has_axes) else { return Ok(None) };
    // SAFETY: the struct has just been lent.
    let axes = unsafe { axes_of(&tensor) };
    check_exported(object, &tensor)?;
    let address = (tensor.data as usize).wrapping_add(tensor.byte_offset as usize);
    let is_on_cpu = tensor.device.device_type == DLDevice::CPU;
    let (keeper, extent) = match torch_storage::recent_keeper(object.py(), address) {
        Some(recent) if is_on_cpu => recent,
        _ => {
            let kept = torch_storage::keep(object, storage_of(object)?, address)?;
            // Python code has run since the struct was lent, and so may another thread have.
            if address_of(object)? != address && !axes[..axes.len() / 2].contains(&0) {
                return Ok(None);
            }
            kept
        }
    };
    check_within(object.py(), extent, &tensor, &axes)?;
    let tensor = DLTensor { shape: null_mut(), strides: null_mut(), ..tensor };
    Ok(Some((held::wrap(None, tensor, Some(0), Some(keeper.unbind()), axes), tensor.device)))
}
