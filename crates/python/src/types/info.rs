//! What is worth remembering about a Python type.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Mutex;

use pyo3::prelude::*;

use super::ExchangeTable;
use crate::interpreter::package::{self, Helper};
use crate::lock::lock;

/// The findings of `_strided/type_info.py`.
#[derive(Clone, Copy, FromPyObject)]
pub struct TypeInfo {
    #[pyo3(from_py_with = ExchangeTable::find)]
    pub table: Option<&'static ExchangeTable>,
    pub numpy: bool,
    pub torch: bool,
    /// For a NumPy scalar, the primitive that it crosses as.
    #[pyo3(from_py_with = scalar_named)]
    pub scalar: Option<Scalar>,
    /// Whether it is an array that crosses as a boolean if it is one, with no axes.
    pub truth: bool,
    pub date: bool,
    /// Whether a name that is no attribute may be an item.
    pub items: bool,
    pub coroutine: bool,
    pub sized: bool,
    pub method: bool,
    /// Python's functions and NumPy's, which are called often, and seldom hold much.
    pub function: bool,
    /// The type of a built-in method as its class holds it.
    pub descriptor: bool,
    /// Whether its instances' methods can never be replaced.
    pub fixed: bool,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Bool,
    Int,
    Float,
}

fn scalar_named(name: &Bound<'_, PyAny>) -> PyResult<Option<Scalar>> {
    Ok(name.extract::<Option<String>>()?.map(|name| match &*name {
        "bool" => Scalar::Bool,
        "int" => Scalar::Int,
        _ => Scalar::Float,
    }))
}

/// Programs that make classes without end must not have them all kept alive.
const MOST_TYPES: usize = 512;

/// Keyed by address, which the reference to the type keeps from being used again.
static KNOWN: Mutex<BTreeMap<usize, (Py<PyAny>, TypeInfo)>> = Mutex::new(BTreeMap::new());

/// The types that were asked about last, by a hash of their address. Each is in [`KNOWN`] too.
struct Recent([Cell<Option<(usize, TypeInfo)>>; 32]);

// SAFETY: it is only used with the GIL held.
unsafe impl Sync for Recent {}

static RECENT: Recent = Recent([const { Cell::new(None) }; 32]);

#[inline(always)]
pub fn info(object: &Bound<'_, PyAny>) -> PyResult<TypeInfo> {
    let address = object.get_type_ptr() as usize;
    let recent = &RECENT.0[(address >> 4 ^ address >> 9) % RECENT.0.len()];
    match recent.get() {
        Some((known, info)) if known == address => Ok(info),
        _ => look_up(object, recent),
    }
}

#[inline(never)]
fn look_up(
    object: &Bound<'_, PyAny>,
    recent: &Cell<Option<(usize, TypeInfo)>>,
) -> PyResult<TypeInfo> {
    let (known, address) = (|| lock(&KNOWN), object.get_type_ptr() as usize);
    if let Some(&(_, info)) = known().get(&address) {
        recent.set(Some((address, info)));
        return Ok(info);
    }
    let class = object.get_type();
    let info = package::call(object.py(), Helper::TYPE_INFO, (&class,))?.extract()?;
    let mut known = known();
    let forgotten = (known.len() >= MOST_TYPES).then(|| std::mem::take(&mut *known));
    if forgotten.is_some() {
        RECENT.0.iter().for_each(|entry| entry.set(None));
    }
    known.entry(class.as_ptr() as usize).or_insert((class.into_any().unbind(), info));
    // Dropping a type may run Python code, which may switch threads.
    drop(known);
    drop(forgotten);
    Ok(info)
}
