//! PyTorch's tensors, whose exchange table exports some that it should refuse.

use std::slice;

use pyo3::intern;
use pyo3::prelude::*;
use strided_boundary::type_code::{BCOMPLEX, BOOL, COMPLEX, INT, UINT};
use strided_core::dlpack::{DLDevice, DLTensor, Managed};

use super::held::{self, Axes};
use super::table::ExchangeTable;
use super::{call_method, check};

/// No heap lies this low. PyTorch adds a view's offset to NULL when a tensor has no storage.
const LOWEST_ADDRESS: usize = 1 << 22;

/// Raises if the tensor behind `exported` requires grad, is lazily conjugated or negated, or has no
/// memory. Each question costs as much as the export, so only those that the dtype allows are asked.
pub fn check_exported(tensor: &Bound<'_, PyAny>, exported: &DLTensor) -> PyResult<()> {
    let py = tensor.py();
    let (is_exact, is_complex) = match exported.dtype.code {
        INT | UINT | BOOL => (true, false),
        code => (false, matches!(code, COMPLEX | BCOMPLEX)),
    };
    let holds = |name| call_method(name, [tensor], None)?.is_truthy();
    let is_suspect = (exported.data as usize) < LOWEST_ADDRESS
        || (!is_exact && tensor.getattr(intern!(py, "requires_grad"))?.is_truthy()?)
        || (is_complex && holds(intern!(py, "is_conj"))?)
        || holds(intern!(py, "is_neg"))?;
    if is_suspect { check(tensor) } else { Ok(()) }
}

/// A versioned tensor that holds the Python object, if that is in host memory. PyTorch's own struct
/// holds no more, and costs more to make and to delete.
pub fn export(object: &Bound<'_, PyAny>, table: &ExchangeTable) -> PyResult<Option<Managed>> {
    let is_plain = |tensor: &DLTensor| {
        tensor.device.device_type == DLDevice::CPU && tensor.ndim > 0 && !tensor.strides.is_null()
    };
    let Some(tensor) = table.borrow(object).filter(is_plain) else { return Ok(None) };
    let mut axes = Axes::new();
    for list in [tensor.shape, tensor.strides] {
        // SAFETY: both lists have `ndim` entries, and no Python code has run since they were lent.
        axes.extend_from_slice(unsafe { slice::from_raw_parts(list, tensor.ndim as usize) });
    }
    check_exported(object, &tensor)?;
    let data = tensor.data.wrapping_byte_add(tensor.byte_offset as usize);
    Ok(Some(held::hold(object.clone(), data, tensor.dtype, axes, false)))
}
