//! Reads an ordinary NumPy array straight from its C struct, as NumPy's own macros do. That is
//! several times cheaper than `__dlpack__`, which every other array is left to.

use std::ffi::{c_int, c_void};
use std::slice;

use pyo3::ffi;
use pyo3::prelude::*;
use strided_boundary::type_code::{BOOL, COMPLEX, FLOAT, INT, UINT};
use strided_core::dlpack::{DLDataType, Managed};

use super::held::{self, Axes};

/// The start of `PyArrayObject_fields`, which is the same in NumPy 1 and 2.
#[repr(C)]
struct Array {
    head: ffi::PyObject,
    data: *mut c_void,
    ndim: c_int,
    shape: *const isize,
    strides: *const isize,
    base: *const ffi::PyObject,
    descr: *const Descr,
    flags: c_int,
}

/// The start of `PyArray_Descr`, likewise.
#[repr(C)]
struct Descr {
    head: ffi::PyObject,
    scalar_type: *const ffi::PyObject,
    kind: u8,
    character: u8,
    byte_order: u8,
    _flags: u8,
    type_number: c_int,
}

/// `NPY_ARRAY_WRITEABLE`
const WRITEABLE: c_int = 0x400;

/// The DLPack code and size in bytes of each of `NPY_TYPES` that has them.
fn scalar_of(type_number: c_int) -> Option<(u8, u8)> {
    let long = size_of::<std::ffi::c_long>() as u8;
    Some(match type_number {
        0 => (BOOL, 1),
        // Signed and unsigned alternate, from char to long long.
        1..=10 => {
            let at = type_number as usize - 1;
            ([INT, UINT][at % 2], [1, 2, 4, long, 8][at / 2])
        }
        11 => (FLOAT, 4),
        12 => (FLOAT, 8),
        14 => (COMPLEX, 8),
        15 => (COMPLEX, 16),
        23 => (FLOAT, 2),
        _ => return None,
    })
}

/// The array's `base`, unless it has none.
///
/// # Safety
/// As for [`export`].
pub unsafe fn base_of<'py>(object: &Bound<'py, PyAny>) -> Option<Bound<'py, PyAny>> {
    // SAFETY: the struct is an array's, which keeps its base alive.
    unsafe {
        let base = (*object.as_ptr().cast::<Array>()).base;
        Bound::from_borrowed_ptr_or_opt(object.py(), base.cast_mut())
    }
}

/// Whether the array is boolean, and has no axes.
///
/// # Safety
/// As for [`export`].
pub unsafe fn is_truth(object: &Bound<'_, PyAny>) -> bool {
    // SAFETY: the struct is an array's, which keeps its descriptor alive.
    unsafe {
        let array = &*object.as_ptr().cast::<Array>();
        array.ndim == 0 && (*array.descr).kind == b'b'
    }
}

/// A versioned tensor that holds the array, if DLPack can carry it and NumPy owns its memory.
///
/// # Safety
/// The object's type is exactly `numpy.ndarray`, of NumPy 1 or 2.
pub unsafe fn export(object: &Bound<'_, PyAny>) -> Option<Managed> {
    // SAFETY: the struct is an array's, and does not change while the GIL is held.
    let (array, descr) = unsafe {
        let array = &*object.as_ptr().cast::<Array>();
        (array, &*array.descr)
    };
    // Memory that NumPy imported may be pinned or managed, which only `__dlpack__` tells.
    // SAFETY: the base is live, and is read as an array only if it has the same type.
    let is_numpys = array.base.is_null()
        || unsafe {
            (*array.base).ob_type == array.head.ob_type
                && (*array.base.cast::<Array>()).base.is_null()
        };
    if !is_numpys || !matches!(descr.byte_order, b'=' | b'|') {
        return None;
    }
    let (code, itemsize) = scalar_of(descr.type_number)?;

    let mut axes = Axes::new();
    if array.ndim > 0 {
        // SAFETY: both lists have `ndim` entries.
        let [shape, strides] = [array.shape, array.strides]
            .map(|list| unsafe { slice::from_raw_parts(list, array.ndim as usize) });
        let shift = itemsize.trailing_zeros();
        if strides.iter().any(|stride| stride.trailing_zeros() < shift) {
            return None;
        }
        axes.extend(shape.iter().map(|&extent| extent as i64));
        axes.extend(strides.iter().map(|&stride| stride as i64 >> shift));
    }
    let dtype = DLDataType { code, bits: itemsize * 8, lanes: 1 };
    Some(held::hold(object.clone(), array.data, dtype, axes, array.flags & WRITEABLE == 0))
}
