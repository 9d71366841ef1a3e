//! Keeps a PyTorch storage's bytes valid for a view, whatever then happens to the storage.
//!
//! `resize_()` and `share_memory_()` give a storage new bytes, and free the old ones. So the first
//! view moves the ownership of the bytes to a second storage, the *keeper*, and leaves the first with
//! a slice of that at the same address. Views hold the keeper. This takes `_swap_data_ptr_`, which is
//! private, so `guard_storage` in `_strided/pytorch.py` serves where it is missing.

use std::collections::VecDeque;
use std::sync::Mutex;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PySlice, PyWeakrefReference};

use super::method::call_method;
use crate::interpreter::package::{self, Helper};
use crate::lock::lock;

/// Where the bytes of a storage lie.
#[derive(Clone, Copy)]
pub struct Extent {
    pub start: usize,
    pub size: usize,
}

pub fn extent_of(storage: &Bound<'_, PyAny>) -> PyResult<Extent> {
    let py = storage.py();
    let ask = |name| call_method(storage, name)?.extract();
    Ok(Extent { start: ask(intern!(py, "data_ptr"))?, size: ask(intern!(py, "nbytes"))? })
}

/// The base class's own `storage[:]`, which runs no Python code, and so lets no other thread in.
fn whole_slice<'py>(storage: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static GET_ITEM: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = storage.py();
    let get_item = GET_ITEM.get_or_try_init(py, || {
        let class = py.import("torch")?.getattr("_C")?.getattr("StorageBase")?;
        class.getattr("__getitem__").map(Bound::unbind)
    })?;
    get_item.bind(py).call1((storage, PySlice::full(py)))
}

fn is_resizable(storage: &Bound<'_, PyAny>) -> PyResult<bool> {
    call_method(storage, intern!(storage.py(), "resizable"))?.is_truthy()
}

/// The start of a storage's C++ object.
fn object_of(storage: &Bound<'_, PyAny>) -> PyResult<*mut [u8; 8]> {
    Ok(storage.getattr(intern!(storage.py(), "_cdata"))?.extract::<usize>()? as *mut _)
}

/// The offset of the flag that lets a storage be resized, which nothing in PyTorch's API turns on. It
/// is the one byte after the size in which a new storage and its slice differ.
fn find_resizable_flag(py: Python<'_>) -> PyResult<Option<usize>> {
    /// Any size that no other field will hold.
    const SIZE: usize = 0x1357;
    /// The words that every version's object has: a table, counts, a pointer, the size and the flags.
    const WORDS: usize = 8;
    let probe = py.import("torch")?.getattr("UntypedStorage")?.call1((SIZE,))?;
    let slice = whole_slice(&probe)?;
    let (own, sliced) = (object_of(&probe)?, object_of(&slice)?);
    // SAFETY: both objects are live and that long, and no other thread knows of them.
    let [own_words, sliced_words] = [own, sliced].map(|at| unsafe { *at.cast::<[_; WORDS]>() });
    let is_size = |word: &[u8; 8]| *word == SIZE.to_ne_bytes();
    let Some(word) = own_words[..WORDS - 1].iter().position(is_size) else { return Ok(None) };
    let differs = |&at: &usize| (own_words[word + 1][at], sliced_words[word + 1][at]) == (1, 0);
    let Some(offset) = (0..2).find(differs).map(|at| 8 * (word + 1) + at) else { return Ok(None) };
    // SAFETY: as above, and the byte is a flag.
    unsafe { sliced.cast::<u8>().add(offset).write(1) };
    Ok(is_resizable(&slice)?.then_some(offset))
}

/// Moves the bytes to a new keeper. The storage has the same address at every step, since threads
/// that run without the GIL may be reading it.
fn hand_over<'py>(storage: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    static RESIZABLE_FLAG: PyOnceLock<Option<usize>> = PyOnceLock::new();
    let py = storage.py();
    let flag = *RESIZABLE_FLAG.get_or_try_init(py, || find_resizable_flag(py))?;
    let swap = |other| storage.call_method1(intern!(py, "_swap_data_ptr_"), (other,));
    let keeper = whole_slice(storage)?;
    swap(&keeper)?;
    let slice = whole_slice(&keeper)?;
    if let Some(offset) = flag
        && is_resizable(&keeper)?
    {
        // SAFETY: the slice is live, and no other thread knows of it. It has the keeper's allocator.
        unsafe { object_of(&slice)?.cast::<u8>().add(offset).write(1) };
    }
    swap(&slice)?;
    Ok(keeper)
}

/// The storage's keeper, if it has the bytes at `address`. The storage refers to it weakly, so that
/// bytes which it has left are freed with their last view.
#[inline]
fn known_keeper<'py>(
    storage: &Bound<'py, PyAny>,
    address: usize,
) -> PyResult<Option<(Bound<'py, PyAny>, Extent)>> {
    let name = intern!(storage.py(), "_strided_keeper");
    let Some(known) = storage.getattr_opt(name)? else { return Ok(None) };
    let (keeper, start, size) =
        known.extract::<(Bound<'py, PyWeakrefReference>, usize, usize)>()?;
    // An empty tensor's address lies anywhere. While the keeper lives, no other bytes have its own.
    let is_within = address.wrapping_sub(start) < size || extent_of(storage)?.start == start;
    Ok(keeper.upgrade().filter(|_| is_within).map(|keeper| (keeper, Extent { start, size })))
}

/// Whether the bytes may change hands. Shared and pinned memory, and a GPU's, is tracked by its owner.
fn can_hand_over(tensor: &Bound<'_, PyAny>, storage: &Bound<'_, PyAny>) -> PyResult<bool> {
    let py = tensor.py();
    let holds = |object, name| call_method(object, name)?.is_truthy();
    Ok(tensor.getattr(intern!(py, "is_cpu"))?.is_truthy()?
        && storage.getattr_opt(intern!(py, "_swap_data_ptr_"))?.is_some_and(|it| !it.is_none())
        && !holds(storage, intern!(py, "is_shared"))?
        && !holds(tensor, intern!(py, "is_pinned"))?)
}

/// An object that keeps the bytes of a tensor's storage, and their extent. `address` is the tensor's.
#[inline]
pub fn keep<'py>(
    tensor: &Bound<'py, PyAny>,
    storage: Bound<'py, PyAny>,
    address: usize,
) -> PyResult<(Bound<'py, PyAny>, Extent)> {
    let py = storage.py();
    let (keeper, extent) = match known_keeper(&storage, address)? {
        Some(known) => known,
        None if can_hand_over(tensor, &storage)? && extent_of(&storage)?.size > 0 => {
            let keeper = hand_over(&storage)?;
            let extent = extent_of(&keeper)?;
            let known = (PyWeakrefReference::new(&keeper)?, extent.start, extent.size);
            storage.setattr(intern!(py, "_strided_keeper"), known)?;
            (keeper, extent)
        }
        None => {
            let guard = package::call(py, Helper::GUARD_STORAGE, (&storage,))?;
            let extent = extent_of(&storage)?;
            return Ok(((storage, guard).into_pyobject(py)?.into_any(), extent));
        }
    };
    let weak = PyWeakrefReference::new(&keeper)?.unbind();
    let mut recent = lock(&RECENT);
    recent.truncate(MOST_RECENT - 1);
    recent.push_front((extent, weak));
    Ok((keeper, extent))
}

/// The keepers that were used last. Fetching a tensor's storage costs half as much as all of a view.
static RECENT: Mutex<VecDeque<(Extent, Py<PyWeakrefReference>)>> = Mutex::new(VecDeque::new());
const MOST_RECENT: usize = 16;

/// A keeper that has the host memory at `address`. While it lives, no other bytes have that address.
#[inline]
pub fn recent_keeper(py: Python<'_>, address: usize) -> Option<(Bound<'_, PyAny>, Extent)> {
    lock(&RECENT).iter().find_map(|(extent, keeper)| {
        let is_within = address.wrapping_sub(extent.start) < extent.size;
        Some((is_within.then(|| keeper.bind(py).upgrade())??, *extent))
    })
}
