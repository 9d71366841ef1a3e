//! Asks whether a PyTorch tensor is lazily negated or conjugated.
//!
//! Its methods for that let go of the GIL, and cost as much as all the rest of a view. Newer versions
//! have functions for it in their stable C interface, which take the address of the tensor's payload.

use std::ffi::c_void;

use libloading::Library;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::{ffi, intern};

use super::method::call_method;

type Question = unsafe extern "C" fn(tensor: *const c_void, answer: *mut bool) -> i32;

/// A tensor's payload follows Python's header.
fn payload_of(tensor: &Bound<'_, PyAny>) -> *const c_void {
    tensor.as_ptr().wrapping_byte_add(size_of::<ffi::PyObject>()).cast()
}

/// `torch_is_neg` and `torch_is_conj`, if there are such, and the payload is where we expect it.
fn find_questions(tensor: &Bound<'_, PyAny>) -> Option<[Question; 2]> {
    let path: String =
        tensor.py().import("torch._C").ok()?.getattr("__file__").ok()?.extract().ok()?;
    let expected: usize = tensor.getattr("_cdata").ok()?.extract().ok()?;
    // SAFETY: a tensor is larger than a header and a pointer. The library is loaded already, and is
    // never unloaded, and the functions have this type in PyTorch's `shim.h`.
    unsafe {
        if *payload_of(tensor).cast::<usize>() != expected {
            return None;
        }
        let library = Library::new(&path).ok()?;
        Some([*library.get("torch_is_neg").ok()?, *library.get("torch_is_conj").ok()?])
    }
}

/// Whether the tensor's memory lacks a negation, or with `is_complex` a conjugation.
#[inline]
pub fn is_lazy(tensor: &Bound<'_, PyAny>, is_complex: bool) -> PyResult<bool> {
    static QUESTIONS: PyOnceLock<Option<[Question; 2]>> = PyOnceLock::new();
    let py = tensor.py();
    let Some([is_neg, is_conj]) = QUESTIONS.get_or_init(py, || find_questions(tensor)) else {
        let holds = |name| call_method(tensor, name)?.is_truthy();
        return Ok(holds(intern!(py, "is_neg"))? || (is_complex && holds(intern!(py, "is_conj"))?));
    };
    // A failure counts as a yes, after which Python is asked.
    let holds = |question: &Question| {
        let mut answer = false;
        // SAFETY: the object is a tensor, and the output is writable.
        unsafe { question(payload_of(tensor), &mut answer) != 0 || answer }
    };
    Ok(holds(is_neg) || (is_complex && holds(is_conj)))
}
