//! `View.__dlpack__`, in Python's fast calling convention. PyO3 lacks that for the stable ABI of 3.9,
//! and would have every consumer's keywords put in a dict, and compared as text.

use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use pyo3::exceptions::{PySystemError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};
use pyo3::{ffi, intern};
use strided_core::bridge::{Consumer, ExportRequest};
use strided_core::dlpack::DLDevice;

use super::view::View;

/// `METH_FASTCALL | METH_KEYWORDS`, which have had this meaning since Python 3.7.
const FAST_WITH_KEYWORDS: c_int = 0x80 | 0x2;

/// Gives `View` the method.
pub fn add_to(class: &Bound<'_, PyType>) -> PyResult<()> {
    let method = method as unsafe extern "C" fn(_, _, _, _) -> _;
    // SAFETY: the flags give the function's signature, and the definition is never freed.
    let descriptor = unsafe {
        let function = std::mem::transmute::<*const (), ffi::PyCFunction>(method as *const ());
        let definition = Box::leak(Box::new(ffi::PyMethodDef {
            ml_name: c"__dlpack__".as_ptr(),
            ml_meth: ffi::PyMethodDefPointer { PyCFunction: function },
            ml_flags: FAST_WITH_KEYWORDS,
            ml_doc: c"__dlpack__($self, *, stream=None, max_version=None, dl_device=None, copy=None)\n--\n\n"
                .as_ptr(),
        }));
        let made = ffi::PyDescr_NewMethod(class.as_type_ptr(), definition);
        Bound::from_owned_ptr_or_err(class.py(), made)?
    };
    class.setattr("__dlpack__", descriptor)
}

/// The request of these keywords, each with its value.
fn request_of<'a, 'py>(
    py: Python<'py>,
    keywords: impl Iterator<Item = (Borrowed<'a, 'py, PyAny>, Borrowed<'a, 'py, PyAny>)>,
) -> PyResult<ExportRequest> {
    let known = [
        intern!(py, "stream"),
        intern!(py, "max_version"),
        intern!(py, "dl_device"),
        intern!(py, "copy"),
    ];
    let mut request = ExportRequest {
        stream: 0,
        has_stream: false,
        versioned: false,
        copy: -1,
        consumer: Consumer::Python,
        device: DLDevice { device_type: 0, device_id: 0 },
    };
    for (name, value) in keywords {
        let by_text = || known.iter().position(|each| name.eq(each).unwrap_or(false));
        match known.iter().position(|&each| name.is(each)).or_else(by_text) {
            None => {
                let message = format!("__dlpack__() got an unexpected keyword argument {name:?}");
                return Err(PyTypeError::new_err(message));
            }
            Some(_) if value.is_none() => {}
            Some(0) => (request.stream, request.has_stream) = (value.extract()?, true),
            Some(1) => request.versioned = value.extract::<(u32, u32)>()?.0 >= 1,
            Some(2) => {
                let (device_type, device_id) = value.extract()?;
                if device_type <= 0 {
                    let message = format!("{device_type} is no DLPack device type");
                    return Err(PyValueError::new_err(message));
                }
                request.device = DLDevice { device_type, device_id };
            }
            Some(_) => request.copy = value.extract::<bool>()?.into(),
        }
    }
    Ok(request)
}

unsafe extern "C" fn method(
    view: *mut ffi::PyObject,
    values: *const *mut ffi::PyObject,
    positional: isize,
    names: *mut ffi::PyObject,
) -> *mut ffi::PyObject {
    // SAFETY: Python calls it with the GIL held, on an instance of the class, and with a value for each
    // of `names`, which is a tuple or NULL.
    let export = |py: Python<'_>| unsafe {
        if positional != 0 {
            return Err(PyTypeError::new_err("__dlpack__() takes only keyword arguments"));
        }
        let names = Borrowed::from_ptr_or_opt(py, names).map(|all| all.cast_unchecked::<PyTuple>());
        let keywords = names.iter().flat_map(|names| names.iter_borrowed()).enumerate();
        let keywords = keywords.map(|(at, name)| (name, Borrowed::from_ptr(py, *values.add(at))));
        let view = Borrowed::from_ptr(py, view).cast_unchecked::<View>();
        view.get().export(py, request_of(py, keywords)?).map(Bound::into_ptr)
    };
    // SAFETY: the GIL is held, so this only tells PyO3 as much.
    unsafe {
        Python::attach_unchecked(|py| {
            catch_unwind(AssertUnwindSafe(|| export(py)))
                .unwrap_or_else(|_| Err(PySystemError::new_err("__dlpack__ panicked")))
                .unwrap_or_else(|error| {
                    error.restore(py);
                    null_mut()
                })
        })
    }
}
