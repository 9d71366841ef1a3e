//! The C function table through which the Python addon uses lent tensors, and hands over its own.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};
use std::sync::Arc;

use strided_core::bridge::{ExportRequest, Facts, Failure, Table, VERSION};
use strided_core::dlpack::Managed;
use strided_core::{Result, bail, consumer};
use strided_cuda::Stream;

use crate::catch_panic;
use crate::dlpack::{self, Tensor};

pub static TABLE: Table = Table {
    version: VERSION,
    claim,
    deposit,
    release,
    facts,
    export,
    prepare_host_access,
    interface_stream,
};

/// The tensors that are between two of this thread's native calls.
#[derive(Default)]
struct Waiting {
    last_number: u64,
    loans: BTreeMap<u64, Box<Tensor>>,
    deposited: Option<Managed>,
}

thread_local! {
    /// Nothing is dropped while it is borrowed, since that can run any code.
    static WAITING: RefCell<Waiting> = RefCell::default();
}

/// Gives the number by which the table's `claim` takes the tensor.
pub fn lend(tensor: Tensor) -> u64 {
    WAITING.with_borrow_mut(|waiting| {
        waiting.last_number += 1;
        waiting.loans.insert(waiting.last_number, Box::new(tensor));
        waiting.last_number
    })
}

/// Takes back a loan that has not been claimed.
pub fn take_back(number: u64) -> Option<Box<Tensor>> {
    WAITING.with_borrow_mut(|waiting| waiting.loans.remove(&number))
}

/// Takes what the table's `deposit` was last given.
#[inline]
pub fn take_deposited() -> Result<Managed> {
    match WAITING.with_borrow_mut(|waiting| waiting.deposited.take()) {
        Some(managed) => Ok(managed),
        None => bail!(Protocol, "no tensor has been deposited"),
    }
}

/// Lets go of all that is waiting, as this thread's JavaScript has ended.
pub fn end_waiting() {
    drop(WAITING.take());
}

extern "C" fn claim(number: u64) -> *mut c_void {
    take_back(number).map_or(null_mut(), |tensor| Box::into_raw(tensor).cast())
}

unsafe extern "C" fn deposit(managed: NonNull<c_void>, versioned: bool) {
    // SAFETY: the table's user gives up a live struct of this kind.
    let managed = unsafe { Managed::from_raw(managed, versioned) };
    // An earlier one's deleter may deposit in turn, so it goes first.
    while let Some(earlier) = WAITING.with_borrow_mut(|waiting| waiting.deposited.take()) {
        drop(earlier);
    }
    WAITING.with_borrow_mut(|waiting| waiting.deposited = Some(managed));
}

/// # Safety
/// `loan` came from [`claim`], and has not been released.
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
    consumer::let_go(unsafe { Box::from_raw(loan.cast::<Tensor>()) });
}

unsafe extern "C" fn facts(loan: *const c_void) -> Facts {
    // SAFETY: the table's user passes a live loan.
    let Tensor { region, readonly, is_stand_in, .. } = unsafe { &*loan.cast::<Tensor>() };
    Facts {
        address: if region.geometry().is_empty() { 0 } else { region.address },
        readonly: *readonly || *is_stand_in,
        device: region.space.to_dlpack(),
        is_shared: Arc::strong_count(region.allocation()) > 1,
        ndim: region.shape.len(),
        shape: region.shape.as_ptr(),
        strides: region.strides.as_ptr(),
    }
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
    exported.map_or(null_mut(), |managed| managed.into_raw().as_ptr())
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
