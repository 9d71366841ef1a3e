//! What is worth remembering about a Python type.

use std::collections::BTreeMap;
use std::sync::Mutex;

use pyo3::prelude::*;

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
    /// Its arrays never change, but it may export a struct that has no flag to say so. And it takes
    /// stream -1 for a handle.
    pub jax: bool,
    pub cupy: bool,
    pub lent: bool,
    pub sized: bool,
    pub method: bool,
    /// Python's functions and NumPy's, which are called often, and seldom hold much.
    pub function: bool,
    /// The type of a built-in method as its class holds it.
    pub descriptor: bool,
    /// Whether its instances' methods can never be replaced.
    pub fixed: bool,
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
