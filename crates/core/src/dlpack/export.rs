//! Writes a struct that holds its own reference to an allocation.

use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::Arc;

use super::{
    DLDataType, DLDevice, DLManagedTensor, DLManagedTensorVersioned, DLTensor, FLAG_IS_COPIED,
    FLAG_READ_ONLY, Managed, VERSION,
};
use crate::tensor::Header;
use crate::{Allocation, Geometry, Result, bail};

/// What to export.
pub struct Export<'a> {
    pub allocation: Arc<Allocation>,
    /// Bytes from the start of the allocation to element zero.
    pub offset: isize,
    pub geometry: Geometry<'a>,
    pub dtype: DLDataType,
    pub device: DLDevice,
    pub versioned: bool,
    pub readonly: bool,
    pub copied: bool,
}

/// Builds the struct, with `byte_offset` 0 and explicit strides.
pub fn export(tensor: Export<'_>) -> Result<Managed> {
    let Export { allocation, offset, geometry, dtype, device, versioned, .. } = tensor;
    geometry.check_within(offset, allocation.size())?;
    let readonly = tensor.readonly || allocation.is_readonly();
    if dtype.itemsize() != Some(geometry.itemsize) {
        bail!(Dtype, "{dtype:?} does not have itemsize {}", geometry.itemsize);
    }
    if !geometry.has_element_strides() {
        bail!(Layout, "DLPack cannot express {geometry:?}; copy() it first");
    }
    if readonly && !versioned {
        bail!(Readonly, "legacy DLPack has no read-only flag; ask for version 1.0 or later");
    }

    let ndim = geometry.shape.len();
    let extents = geometry.shape.iter().map(|&extent| extent as i64);
    let strides = geometry.strides.iter().map(|&bytes| bytes as i64 / geometry.itemsize as i64);
    let mut axes: Vec<i64> = extents.chain(strides).collect();
    let shape = axes.as_mut_ptr();
    let dl_tensor = DLTensor {
        data: match geometry.is_empty() {
            true => null_mut(),
            false => allocation.address().wrapping_add_signed(offset) as *mut _,
        },
        device,
        ndim: ndim as i32,
        dtype,
        shape,
        strides: shape.wrapping_add(ndim),
        byte_offset: 0,
    };
    let (manager_ctx, version) = (null_mut(), VERSION);
    let header = if versioned {
        let flags =
            u64::from(readonly) * FLAG_READ_ONLY + u64::from(tensor.copied) * FLAG_IS_COPIED;
        let managed =
            DLManagedTensorVersioned { version, manager_ctx, deleter: None, flags, dl_tensor };
        Header { versioned: ManuallyDrop::new(managed) }
    } else {
        let managed = DLManagedTensor { dl_tensor, manager_ctx, deleter: None };
        Header { legacy: ManuallyDrop::new(managed) }
    };
    // SAFETY: `versioned` chose the field.
    Ok(unsafe { Managed::new(header, versioned, axes, allocation) })
}
