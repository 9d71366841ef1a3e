//! The Python object that a view or typed array becomes. It only ever calls the main addon's table.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

use pyo3::exceptions::{PyAttributeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use pyo3::{ffi, intern};
use strided_core::bridge::{Consumer, ExportRequest};
use strided_core::dlpack::{DLDevice, Managed};

use super::capsule;
use super::loan::{Loan, table};
use crate::interpreter::package::{self, Helper};
use crate::interpreter::{Buffer, symbols};

/// A loan, and the facts about it that the table does not give.
pub struct LentTensor {
    pub loan: Loan,
    pub is_contiguous: bool,
    /// Whether it is a plain run of bytes in host memory.
    pub is_bytes: bool,
}

thread_local! {
    /// The argument of the constructor, which Python code therefore cannot call.
    static UNDER_CONSTRUCTION: Cell<Option<View>> = const { Cell::new(None) };
}

impl LentTensor {
    pub fn into_view(self: Arc<Self>, dtype: Bound<'_, PyAny>) -> PyResult<Bound<'_, PyAny>> {
        let (py, is_bytes) = (dtype.py(), self.is_bytes);
        let view = View { lent: ManuallyDrop::new(self), dtype: dtype.unbind() };
        if !is_bytes {
            return Ok(Bound::new(py, view)?.into_any());
        }
        let class = bytes_class(py)?;
        UNDER_CONSTRUCTION.set(Some(view));
        class.call0()
    }
}

/// A tensor of Node.js. It holds its own reference to the memory.
#[pyclass(frozen, subclass, module = "strided")]
pub struct View {
    lent: ManuallyDrop<Arc<LentTensor>>,
    /// As JSON. Most consumers use DLPack and never need it parsed.
    dtype: Py<PyAny>,
}

impl Drop for View {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let lent = unsafe { ManuallyDrop::take(&mut self.lent) };
        let facts = lent.loan.facts();
        if !(facts.device.device_type == DLDevice::CPU && facts.is_shared) {
            // The last reference may wait for a stream, or run a program's `release`.
            // SAFETY: a view only exists with the GIL held: in `into_view`, or inside a Python object.
            unsafe { Python::assume_attached() }.detach(|| drop(lent));
        }
    }
}

/// DLPack does not say who asks, so this goes by the package of the Python code that is calling.
fn consumer(py: Python<'_>) -> Consumer {
    // SAFETY: the GIL is held, and the result is borrowed or NULL.
    let globals = unsafe { Bound::from_borrowed_ptr_or_opt(py, ffi::PyEval_GetGlobals()) };
    let name = globals.and_then(|all| all.get_item(intern!(py, "__name__")).ok()?.extract().ok());
    match name.as_ref().and_then(|name: &String| name.split('.').next()) {
        Some("torch") => Consumer::PyTorch,
        Some("jax") => Consumer::Jax,
        _ => Consumer::Python,
    }
}

impl View {
    /// What `__dlpack__` does. An export from the CPU that copies nothing keeps the GIL.
    pub fn export<'py>(
        &self,
        py: Python<'py>,
        mut request: ExportRequest,
    ) -> PyResult<Bound<'py, PyAny>> {
        let export = |request: ExportRequest| {
            // SAFETY: the loan is live, and the table gives us a tensor of the kind requested.
            move |loan, failure: &mut _| unsafe {
                let pointer = NonNull::new((table().export)(loan, &request, failure))?;
                Some(Managed::from_raw(pointer, request.versioned))
            }
        };
        let loan = &self.lent.loan;
        let facts = loan.facts();
        // SAFETY: there are that many strides, which last as long as the loan.
        let strides = unsafe { std::slice::from_raw_parts(facts.strides, facts.ndim) };
        let may_share = facts.device.device_type == DLDevice::CPU
            && request.copy != 1
            && strides.iter().all(|&stride| stride >= 0)
            && !(facts.readonly && consumer(py) == Consumer::PyTorch);
        let shared =
            may_share.then(|| loan.call_at_once(export(ExportRequest { copy: 0, ..request })));
        let slowly = || {
            request.consumer = consumer(py);
            loan.call(py, export(request))
        };
        capsule::wrap(py, shared.flatten().map_or_else(slowly, Ok)?)
    }

    /// The entries that both array interfaces have.
    fn interface<'py>(&self, py: Python<'py>, spell_strides: bool) -> PyResult<Bound<'py, PyDict>> {
        let (facts, (shape, strides)) = (self.lent.loan.facts(), self.lent.loan.axes());
        let strides = (spell_strides || !self.lent.is_contiguous).then_some(strides);
        let arguments = (shape, strides, &self.dtype, facts.address, facts.readonly);
        Ok(package::call(py, Helper::WRITE_INTERFACE, arguments)?.cast_into()?)
    }
}

#[pymethods]
impl View {
    #[new]
    fn new() -> PyResult<Self> {
        UNDER_CONSTRUCTION.take().ok_or_else(|| PyTypeError::new_err("only Node.js makes views"))
    }

    fn __dlpack_device__(&self) -> (i32, i32) {
        let DLDevice { device_type, device_id } = self.lent.loan.facts().device;
        (device_type, device_id)
    }

    #[getter]
    fn __array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        if self.__dlpack_device__().0 == DLDevice::CUDA {
            return Err(PyAttributeError::new_err("device memory has no __array_interface__"));
        }
        self.lent.loan.prepare_host_access(py)?;
        // Pillow takes an array with no strides for a buffer, and asks any other for `tobytes()`.
        self.interface(py, !self.lent.is_bytes)
    }

    #[getter]
    fn __cuda_array_interface__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        if self.__dlpack_device__().0 == DLDevice::CPU {
            return Err(PyAttributeError::new_err("host memory has no __cuda_array_interface__"));
        }
        let stream = self.lent.loan.call(py, |loan, failure| {
            let mut stream = 0;
            // SAFETY: the loan is live.
            unsafe { (table().interface_stream)(loan, &mut stream, failure) }.then_some(stream)
        })?;
        let arguments = (self.interface(py, false)?, (stream != 0).then_some(stream));
        Ok(package::call(py, Helper::AS_CUDA_INTERFACE, arguments)?.cast_into()?)
    }

    /// The facts alone, for `_strided/views.py`. It waits for no stream.
    #[getter]
    fn _interface<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.interface(py, false)
    }

    fn __repr__(&self, py: Python<'_>) -> PyResult<String> {
        let interface = self.interface(py, false)?;
        let entry = |key| interface.as_any().get_item(key);
        let (typestr, shape) = (entry("typestr")?, entry("shape")?);
        Ok(format!("<strided.View {typestr} {shape} at {:#x}>", self.lent.loan.facts().address))
    }
}

/// The subclass that is bytes-like. Other tensors have no buffer, because `torch.asarray` would
/// prefer it and read it as float32. PyO3 cannot fill this slot for the stable ABI of 3.9.
fn bytes_class(py: Python<'_>) -> PyResult<&Bound<'_, PyAny>> {
    /// `Py_bf_getbuffer`
    const GET_BUFFER: c_int = 1;
    static CLASS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let class = CLASS.get_or_try_init(py, || {
        let mut slots = [
            ffi::PyType_Slot { slot: GET_BUFFER, pfunc: get_buffer as *mut c_void },
            ffi::PyType_Slot { slot: ffi::Py_sq_length, pfunc: length as *mut c_void },
            ffi::PyType_Slot { slot: 0, pfunc: null_mut() },
        ];
        let mut spec = ffi::PyType_Spec {
            name: c"strided.Bytes".as_ptr(),
            basicsize: 0,
            itemsize: 0,
            flags: ffi::Py_TPFLAGS_DEFAULT as _,
            slots: slots.as_mut_ptr(),
        };
        let bases = (py.get_type::<View>(),).into_pyobject(py)?;
        // SAFETY: the name is static, and each function has the signature of its slot.
        unsafe {
            let class = ffi::PyType_FromSpecWithBases(&mut spec, bases.as_ptr());
            Bound::from_owned_ptr_or_err(py, class).map(Bound::unbind)
        }
    })?;
    Ok(class.bind(py))
}

unsafe extern "C" fn length(object: *mut ffi::PyObject) -> isize {
    // SAFETY: Python calls it with the GIL held, on an instance of the subclass.
    let view =
        unsafe { Borrowed::from_ptr(Python::assume_attached(), object).cast_unchecked::<View>() };
    view.get().lent.loan.axes().0[0] as isize
}

unsafe extern "C" fn get_buffer(
    object: *mut ffi::PyObject,
    buffer: *mut Buffer,
    flags: c_int,
) -> c_int {
    // SAFETY: Python calls it with the GIL held, on an instance of the subclass, with a struct to
    // fill. The struct holds the object, and so the loan.
    unsafe {
        let py = Python::assume_attached();
        let view = Borrowed::from_ptr(py, object).cast_unchecked::<View>();
        let lent = &view.get().lent;
        if let Err(error) = lent.loan.prepare_host_access(py) {
            error.restore(py);
            (*buffer).owner = null_mut();
            return -1;
        }
        // Consumers take NULL for a failure, even with no bytes.
        let facts = lent.loan.facts();
        let address = facts.address.max(1) as *mut c_void;
        (symbols().fill_buffer)(
            buffer,
            object,
            address,
            length(object),
            facts.readonly.into(),
            flags,
        )
    }
}
