//! The C function table through which the Python addon uses lent tensors.

use std::ffi::c_void;
use std::ptr::null_mut;

use strided_core::Result;
use strided_core::bridge::{ExportRequest, Failure, Table, VERSION};
use strided_cuda::Stream;

use crate::catch_panic;
use crate::dlpack::{self, Tensor};

pub static TABLE: Table =
    Table { version: VERSION, release, export, prepare_host_access, interface_stream };

/// # Safety
/// `loan` came from [`lend`], and has not been released.
unsafe fn with_loan<T>(
    loan: *const c_void,
    failure: &mut Failure,
    body: impl FnOnce(&Tensor) -> Result<T>,
) -> Option<T> {
    // SAFETY: the caller's promise.
    let tensor = unsafe { &*loan.cast::<Tensor>() };
    catch_panic(|| body(tensor)).inspect_err(|error| failure.set(error)).ok()
}

unsafe extern "C" fn release(loan: *mut c_void) {
    // SAFETY: `lend` boxed the tensor, and the table's user releases it once.
    drop(unsafe { Box::from_raw(loan.cast::<Tensor>()) });
}

unsafe extern "C" fn export(
    loan: *const c_void,
    request: &ExportRequest,
    failure: &mut Failure,
) -> *mut c_void {
    let resolve = |handle| Stream::from_handle(handle, None);
    let body = |tensor: &Tensor| dlpack::export(tensor, request, resolve);
    // SAFETY: the table's user passes a live loan.
    let exported = unsafe { with_loan(loan, failure, body) };
    exported.map_or(null_mut(), |(managed, _)| managed.into_raw().as_ptr())
}

unsafe extern "C" fn prepare_host_access(loan: *const c_void, failure: &mut Failure) -> bool {
    let body = |tensor: &Tensor| strided_cuda::prepare_host_access(tensor.region.allocation());
    // SAFETY: the table's user passes a live loan.
    unsafe { with_loan(loan, failure, body) }.is_some()
}

unsafe extern "C" fn interface_stream(
    loan: *const c_void,
    stream: &mut usize,
    failure: &mut Failure,
) -> bool {
    let body = |tensor: &Tensor| {
        *stream =
            strided_cuda::stream_of(tensor.region.allocation())?.map_or(0, |own| own.handle());
        Ok(())
    };
    // SAFETY: the table's user passes a live loan.
    unsafe { with_loan(loan, failure, body) }.is_some()
}

/// Gives the table's opaque tensor, which holds its own reference until the table's `release`.
pub fn lend(tensor: Tensor) -> *mut c_void {
    Box::into_raw(Box::new(tensor)).cast()
}
