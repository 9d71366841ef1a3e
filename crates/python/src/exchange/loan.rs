//! The main addon's table, and the tensors that it lends.

use std::ffi::c_void;
use std::slice::from_raw_parts;
use std::sync::OnceLock;

use pyo3::exceptions::{PyBufferError, PyMemoryError};
use pyo3::prelude::*;
use strided_core::Code;
use strided_core::bridge::{self, Facts, Failure, Table};

static TABLE: OnceLock<&'static Table> = OnceLock::new();

/// Adopts the main addon's table.
pub fn connect(table: &'static Table) -> Result<(), String> {
    if table.version != bridge::VERSION {
        return Err(format!(
            "@strided/native speaks protocol version {}, but @strided/python speaks version {}; \
             install all Strided packages from one release",
            table.version,
            bridge::VERSION
        ));
    }
    match std::ptr::eq(*TABLE.get_or_init(|| table), table) {
        true => Ok(()),
        false => Err("two copies of @strided/native are loaded; run `npm dedupe`".into()),
    }
}

pub fn table() -> &'static Table {
    TABLE.get().expect("the table is connected before anything is lent")
}

/// One reference to a tensor of the main addon.
pub struct Loan(usize);

impl Loan {
    /// Takes a loan that this thread's JavaScript has made.
    pub fn claim(number: u64) -> Result<Self, &'static str> {
        let pointer = (table().claim)(number);
        if pointer.is_null() { Err("a loan has ended") } else { Ok(Self(pointer as usize)) }
    }

    pub fn facts(&self) -> Facts {
        // SAFETY: the loan is live.
        unsafe { (table().facts)(self.0 as *const c_void) }
    }

    /// The extents, and the strides in bytes.
    pub fn axes(&self) -> (&[usize], &[isize]) {
        let Facts { ndim, shape, strides, .. } = self.facts();
        // SAFETY: both lists have `ndim` entries, and last as long as the loan.
        unsafe { (from_raw_parts(shape, ndim), from_raw_parts(strides, ndim)) }
    }

    /// Calls the table with the GIL held, for what is sure to be quick. A failure is left unread.
    pub fn call_at_once<T>(
        &self,
        call: impl FnOnce(*const c_void, &mut Failure) -> Option<T>,
    ) -> Option<T> {
        call(self.0 as *const c_void, &mut Failure::default())
    }

    /// Calls the table without the GIL, as it may copy or wait for a stream.
    pub fn call<T: Send>(
        &self,
        py: Python<'_>,
        call: impl FnOnce(*const c_void, &mut Failure) -> Option<T> + Send,
    ) -> PyResult<T> {
        let mut failure = Failure::default();
        py.detach(|| call(self.0 as *const c_void, &mut failure)).ok_or_else(|| {
            match failure.text() {
                text if text.starts_with(Code::OutOfMemory.name()) => PyMemoryError::new_err(text),
                text => PyBufferError::new_err(text),
            }
        })
    }

    pub fn prepare_host_access(&self, py: Python<'_>) -> PyResult<()> {
        self.call(py, |loan, failure| {
            // SAFETY: the loan is live.
            unsafe { (table().prepare_host_access)(loan, failure) }.then_some(())
        })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // SAFETY: the loan is ours, and ends here.
        unsafe { (table().release)(self.0 as *mut c_void) };
    }
}
