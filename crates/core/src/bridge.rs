//! The C function table through which the Python addon uses tensors of the main addon.
//!
//! The two addons share no Rust state. The main addon *lends* a tensor: an opaque pointer that holds
//! its own reference to the allocation. A function of a loan may be called on any thread, never waits
//! for JavaScript, and may block on a copy or a stream, so callers drop the GIL around it.
//!
//! JavaScript can be stopped between any two native calls, so it never holds the only pointer to
//! anything. A tensor on its way, in either direction, waits in the main addon, with its thread.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::Error;
use crate::dlpack::DLDevice;

/// It must change whenever [`Table`] or its argument structs do.
pub const VERSION: u32 = strided_boundary::PROTOCOL;

/// Who asks for an export, as far as that changes what is safe to give.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consumer {
    /// JavaScript or an addon, which takes any strides.
    Addon,
    /// Python code, which may pass the capsule on to PyTorch.
    Python,
    /// It aborts the process on a negative stride, and ignores the read-only flag.
    PyTorch,
    /// It asks for the legacy struct, but never writes.
    Jax,
}

/// The arguments of `__dlpack__`.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct ExportRequest {
    /// The consumer's stream as DLPack numbers it, if `has_stream`.
    pub stream: i64,
    pub has_stream: bool,
    /// Whether the consumer takes `DLManagedTensorVersioned`.
    pub versioned: bool,
    /// 1 always copies, 0 never does, and -1 copies only when it must.
    pub copy: i8,
    pub consumer: Consumer,
    /// The device wanted; `device_type` 0 means the tensor's own.
    pub device: DLDevice,
}

/// What a lent tensor is. The lists last as long as the loan.
#[repr(C)]
pub struct Facts {
    /// Of element zero.
    pub address: usize,
    pub readonly: bool,
    pub device: DLDevice,
    /// Whether something else holds the memory too, so that ending the loan frees nothing.
    pub is_shared: bool,
    pub ndim: usize,
    pub shape: *const usize,
    /// In bytes.
    pub strides: *const isize,
}

/// Why a call failed.
#[repr(C)]
pub struct Failure {
    length: u32,
    text: [u8; 508],
}

impl Default for Failure {
    fn default() -> Self {
        Self { length: 0, text: [0; 508] }
    }
}

impl Failure {
    /// Stores as much of the error as fits.
    pub fn set(&mut self, error: &Error) {
        let text = error.to_string();
        let length = text.len().min(self.text.len());
        self.text[..length].copy_from_slice(&text.as_bytes()[..length]);
        self.length = length as u32;
    }

    /// The code and the message, as in `ERR_DTYPE: …`.
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.text[..self.length as usize]).into_owned()
    }
}

/// Lives as long as the process. A function that returns `false` or NULL has filled the [`Failure`].
#[repr(C)]
pub struct Table {
    pub version: u32,
    /// Takes the loan of that number, which this thread's JavaScript made; NULL if there is none.
    pub claim: extern "C" fn(number: u64) -> *mut c_void,
    /// Hands over a managed tensor, for this thread's JavaScript to take next.
    pub deposit: unsafe extern "C" fn(managed: NonNull<c_void>, versioned: bool),
    /// Ends the loan. Call it exactly once.
    pub release: unsafe extern "C" fn(tensor: *mut c_void),
    pub facts: unsafe extern "C" fn(tensor: *const c_void) -> Facts,
    /// Returns a managed tensor of the requested kind, which the caller owns.
    pub export: unsafe extern "C" fn(
        tensor: *const c_void,
        request: &ExportRequest,
        failure: &mut Failure,
    ) -> *mut c_void,
    /// Waits for pending device work, so that the host may read and write the memory.
    pub prepare_host_access:
        unsafe extern "C" fn(tensor: *const c_void, failure: &mut Failure) -> bool,
    /// Gives the `stream` entry of the CUDA Array Interface; 0 means `None`.
    pub interface_stream: unsafe extern "C" fn(
        tensor: *const c_void,
        stream: &mut usize,
        failure: &mut Failure,
    ) -> bool,
}
