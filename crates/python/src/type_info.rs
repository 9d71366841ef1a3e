//! What is worth remembering about a Python type, and what follows from it for an object.

use std::collections::BTreeMap;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyTuple};
use pyo3::{ffi, intern};

use crate::exchange::table::ExchangeTable;
use crate::runtime;

/// The findings of `type_info` in `python/exchange.py`.
#[derive(Clone, Copy, FromPyObject)]
pub struct TypeInfo {
    #[pyo3(from_py_with = ExchangeTable::find)]
    pub table: Option<&'static ExchangeTable>,
    pub dlpack: bool,
    pub numpy: bool,
    pub torch: bool,
    pub masked: bool,
    pub immutable: bool,
    pub lent: bool,
    pub sized: bool,
    pub method: bool,
}

/// Programs that make classes without end must not have them all kept alive.
const MOST_TYPES: usize = 512;

/// Keyed by address, which the reference to the type keeps from being used again.
static KNOWN: Mutex<BTreeMap<usize, (Py<PyAny>, TypeInfo)>> = Mutex::new(BTreeMap::new());

pub fn of(object: &Bound<'_, PyAny>) -> PyResult<TypeInfo> {
    let known = || KNOWN.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if let Some(&(_, info)) = known().get(&(object.get_type_ptr() as usize)) {
        return Ok(info);
    }
    let class = object.get_type();
    let info = runtime::helpers(object.py()).call_method1("type_info", (&class,))?.extract()?;
    let mut known = known();
    let forgotten = (known.len() >= MOST_TYPES).then(|| std::mem::take(&mut *known));
    known.entry(class.as_ptr() as usize).or_insert((class.into_any().unbind(), info));
    // Dropping a type may run Python code, which may switch threads.
    drop(known);
    drop(forgotten);
    Ok(info)
}

/// Whether `value` is a method bound to `owner`. JavaScript keeps no reference to those, since a
/// forgotten `a.sum` would keep a disposed array alive.
pub fn is_method_of(value: &Bound<'_, PyAny>, owner: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(of(value)?.method
        && !owner.is_instance_of::<PyModule>()
        && value.getattr_opt(intern!(value.py(), "__self__"))?.is_some_and(|this| this.is(owner)))
}

/// What any object is taken to cost.
const LEAST_WEIGHT: i64 = 512;
/// Enough to start a collection. A broadcast array can claim any size.
const MOST_WEIGHT: i64 = 1 << 28;
/// Containers are sampled, to keep this cheap.
const ITEMS_WEIGHED: usize = 16;

/// Estimates the bytes that dropping this reference would free.
pub fn weight(object: &Bound<'_, PyAny>) -> i64 {
    match references(object) {
        1 => bytes_held(object, 0).unwrap_or(0).clamp(LEAST_WEIGHT, MOST_WEIGHT),
        _ => LEAST_WEIGHT,
    }
}

fn references(object: &Bound<'_, PyAny>) -> isize {
    // SAFETY: the object is live, and the GIL is held.
    unsafe { ffi::Py_REFCNT(object.as_ptr()) }
}

fn bytes_held(object: &Bound<'_, PyAny>, depth: usize) -> PyResult<i64> {
    // A part that only its whole refers to has that reference and ours.
    let part = |part: Bound<'_, PyAny>| match depth < 2 && references(&part) <= 2 {
        true => bytes_held(&part, depth + 1).unwrap_or(0).clamp(0, MOST_WEIGHT),
        false => 0,
    };
    let py = object.py();
    let info = of(object)?;
    Ok(if info.sized {
        let base = if info.torch { intern!(py, "_base") } else { intern!(py, "base") };
        match object.getattr_opt(base)?.filter(|base| !base.is_none()) {
            Some(base) => part(base),
            None => object.getattr(intern!(py, "nbytes"))?.extract()?,
        }
    } else if let Ok(bytes) = object.cast::<PyBytes>() {
        bytes.as_bytes().len() as i64
    } else if let Ok(items) = object.cast::<PyTuple>() {
        items.iter().take(ITEMS_WEIGHED).map(part).sum()
    } else if let Ok(items) = object.cast::<PyList>() {
        items.iter().take(ITEMS_WEIGHED).map(part).sum()
    } else if let Ok(dict) = object.cast::<PyDict>() {
        // Weighing runs Python code, during which the dict may change.
        let values: Vec<_> = dict.iter().take(ITEMS_WEIGHED).map(|(_, value)| value).collect();
        values.into_iter().map(part).sum()
    } else {
        0
    })
}
