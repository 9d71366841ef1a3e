//! Estimates what releasing a Python object would free, for the JavaScript collector.

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyTuple};
use pyo3::{ffi, intern};

use crate::exchange::numpy;
use crate::types;

/// Enough to start a collection. A broadcast array can claim any size.
const MOST_BYTES: i64 = 1 << 28;
/// Containers are sampled, to keep this cheap.
const ITEMS_MEASURED: usize = 16;

/// Estimates the bytes that dropping this reference would free.
pub fn of(object: &Bound<'_, PyAny>) -> i64 {
    match references(object) {
        1 => bytes_held(object, 0).unwrap_or(0).clamp(0, MOST_BYTES),
        _ => 0,
    }
}

fn references(object: &Bound<'_, PyAny>) -> isize {
    // SAFETY: the object is live, and the GIL is held.
    unsafe { ffi::Py_REFCNT(object.as_ptr()) }
}

fn bytes_held(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<i64> {
    // A part that only its whole refers to has that reference and ours.
    let part = |part: Bound<'_, PyAny>| match depth < 2 && references(&part) <= 2 {
        true => bytes_held(&part, depth + 1).unwrap_or(0).clamp(0, MOST_BYTES),
        false => 0,
    };
    let py = object.py();
    let info = types::info(object)?;
    Ok(if info.sized {
        let name = if info.torch { intern!(py, "_base") } else { intern!(py, "base") };
        let base = match info.numpy {
            // SAFETY: the type info says that the type is exactly that.
            true => unsafe { numpy::base_of(object) },
            false => object.getattr_opt(name)?,
        };
        match base.filter(|base| !base.is_none()) {
            Some(base) => part(base),
            None => object.getattr(intern!(py, "nbytes"))?.extract()?,
        }
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        bytes.as_bytes().len() as i64
    } else if let Ok(items) = object.cast::<PyTuple>() {
        items.iter().take(ITEMS_MEASURED).map(part).sum()
    } else if let Ok(items) = object.cast::<PyList>() {
        items.iter().take(ITEMS_MEASURED).map(part).sum()
    } else if let Ok(dict) = object.cast::<PyDict>() {
        // Measuring runs Python code, during which the dict may change.
        let values: Vec<_> = dict.iter().take(ITEMS_MEASURED).map(|(_, value)| value).collect();
        values.into_iter().map(part).sum()
    } else {
        0
    })
}
