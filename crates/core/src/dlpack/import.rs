//! Reads a producer's struct, trusting nothing that can be checked.

use std::sync::Arc;

use super::keep_loaded::keep_loaded;
use super::{DLDataType, DLTensor, FLAG_IS_SUBBYTE_TYPE_PADDED, FLAG_READ_ONLY, Managed};
use crate::{
    Allocation, Backing, Geometry, MAX_AXES, MAX_SAFE_INTEGER, Result, Space, bail, dense_strides,
};

/// A tensor whose allocation spans exactly its lowest to its highest byte.
pub struct Imported {
    pub allocation: Arc<Allocation>,
    /// Bytes from the start of the allocation to element zero.
    pub offset: usize,
    pub dtype: DLDataType,
    pub ndim: usize,
}

/// Takes over `managed`, and writes its extents and byte strides. A refusal calls the deleter.
/// With `locate`, the struct's device is ignored, and the space is left to be asked of the driver.
pub fn import(
    managed: Managed,
    locate: bool,
    shape: &mut [usize; MAX_AXES],
    strides: &mut [isize; MAX_AXES],
) -> Result<Imported> {
    let (tensor, flags) = managed.tensor()?;
    let space = if locate { None } else { Some(Space::from_dlpack(tensor.device)?) };
    let itemsize = itemsize_of(tensor.dtype, flags)?;
    let Some(ndim) = usize::try_from(tensor.ndim).ok().filter(|&ndim| ndim <= MAX_AXES) else {
        bail!(Protocol, "a DLPack tensor has {} axes; 0 to 64 are allowed", tensor.ndim);
    };
    let (shape, strides) = (&mut shape[..ndim], &mut strides[..ndim]);
    read_axes(&tensor, itemsize, shape, strides)?;
    let span = Geometry { shape, strides, itemsize }.span()?;

    let data = tensor.data as usize;
    let start = data
        .checked_add(tensor.byte_offset as usize)
        .and_then(|zero| zero.checked_sub(span.below))
        .filter(|&start| start.checked_add(span.size).is_some())
        .filter(|&start| span.size == 0 || (data != 0 && start != 0));
    let Some(start) = start else {
        bail!(
            Protocol,
            "a DLPack tensor of shape {shape:?} and byte strides {strides:?} cannot lie at address \
             {data:#x} with byte_offset {}",
            tensor.byte_offset
        );
    };
    let readonly = flags & FLAG_READ_ONLY != 0;
    if let Some(deleter) = managed.deleter() {
        keep_loaded(deleter as usize);
    }
    let backing = Backing::Tensor(managed);
    // SAFETY: the producer keeps every addressed byte valid until its deleter runs.
    let allocation = unsafe { Allocation::new(start, span.size, readonly, space, backing) };
    Ok(Imported { allocation, offset: span.below, dtype: tensor.dtype, ndim })
}

fn itemsize_of(dtype: DLDataType, flags: u64) -> Result<usize> {
    let padded = dtype.bits < 8 && flags & FLAG_IS_SUBBYTE_TYPE_PADDED != 0;
    match dtype.itemsize() {
        Some(itemsize) if !padded => Ok(itemsize),
        _ => bail!(
            Dtype,
            "DLPack dtype (code {}, bits {}, lanes {}{}) does not pack into whole bytes; export it \
             as a vector type such as float4_e2m1fn_x2, or as uint8",
            dtype.code,
            dtype.bits,
            dtype.lanes,
            if padded { ", padded" } else { "" }
        ),
    }
}

fn read_axes(
    tensor: &DLTensor,
    itemsize: usize,
    shape: &mut [usize],
    strides: &mut [isize],
) -> Result<()> {
    if tensor.shape.is_null() && !shape.is_empty() {
        bail!(Protocol, "a DLPack tensor has {} axes but a NULL shape", shape.len());
    }
    for (axis, slot) in shape.iter_mut().enumerate() {
        // SAFETY: the producer supplies `ndim` extents.
        let extent = unsafe { tensor.shape.add(axis).read_unaligned() };
        let Ok(extent) = usize::try_from(extent) else {
            bail!(Protocol, "axis {axis} of a DLPack tensor has the negative extent {extent}");
        };
        *slot = extent;
    }
    if tensor.strides.is_null() {
        dense_strides(shape, itemsize, strides);
        return Ok(());
    }
    for (axis, slot) in strides.iter_mut().enumerate() {
        // SAFETY: strides that are not NULL number `ndim`.
        let stride = unsafe { tensor.strides.add(axis).read_unaligned() };
        // It wraps, as in NumPy: CuPy divides a negative stride as if it were unsigned.
        let bytes = (stride as isize).wrapping_mul(itemsize as isize);
        *slot = if bytes.unsigned_abs() <= MAX_SAFE_INTEGER {
            bytes
        } else if shape[axis] < 2 || shape.contains(&0) {
            // Never used, and NumPy's debug builds fill it with a huge value on purpose.
            0
        } else {
            bail!(Overflow, "stride {stride} of a DLPack tensor's axis {axis} is past 2^53 bytes");
        };
    }
    Ok(())
}
