//! Bindings that show native memory to JavaScript as external `ArrayBuffer`s.
//!
//! Each buffer has a *lease*: its own reference, which ends when the buffer is collected, or sooner
//! if Strided itself detaches it.

use std::ffi::c_void;
use std::ptr::null_mut;

use napi::Env;
use napi::sys::{self, napi_env};
use napi_derive::napi;
use strided_core::{Geometry, bail};

use crate::js::{Value, check, count, integer};
use crate::registry::Registry;
use crate::state::call;

static LEASES: Registry = Registry::new();

unsafe extern "C" fn finalize(_: napi_env, _: *mut c_void, lease: *mut c_void) {
    drop(LEASES.take(lease as usize));
}

/// Returns the buffer and leaves its lease in extra 0; `null` where external buffers are forbidden.
/// An owner is held only if the buffer `escapes` to the user.
#[napi]
pub fn expose(
    env: &Env,
    handle: f64,
    offset: f64,
    size: f64,
    escapes: bool,
) -> napi::Result<Option<Value>> {
    call(env, |state| {
        let allocation = if escapes { state.escape(handle)? } else { state.allocation(handle)? };
        let (offset, size) = (integer(offset)?, count(size)?);
        Geometry { shape: &[], strides: &[], itemsize: size }
            .check_within(offset, allocation.size())?;
        if !strided_cuda::space_of(&allocation)?.is_host_accessible() {
            bail!(Device, "the host cannot reach device memory; copy it to the host first");
        }
        let data = allocation.address().wrapping_add_signed(offset) as *mut c_void;
        let (lease, mut value) = (LEASES.insert(allocation), null_mut());
        let hint = lease as *mut c_void;
        // SAFETY: the bytes lie within the allocation, which the lease keeps until the finalizer.
        let status = unsafe {
            sys::napi_create_external_arraybuffer(
                state.env,
                data,
                size,
                Some(finalize),
                hint,
                &mut value,
            )
        };
        if status != sys::Status::napi_ok {
            drop(LEASES.take(lease));
        }
        if status == sys::Status::napi_no_external_buffers_allowed {
            return Ok(None);
        }
        check(status, "create an ArrayBuffer")?;
        state.scratch.extras()[0].set(lease as f64);
        Ok(Some(Value(value)))
    })
}

/// A new handle on the allocation behind a lease; 0 if the lease has ended.
#[napi]
pub fn retain_lease(env: &Env, lease: f64) -> napi::Result<f64> {
    call(env, |state| LEASES.get(count(lease)?).map_or(Ok(0.0), |held| state.insert(held)))
}

/// Detaches an `ArrayBuffer`, on runtimes that have no `transfer()`.
#[napi]
pub fn detach(env: &Env, buffer: Value) -> bool {
    // SAFETY: the value is live.
    unsafe { sys::napi_detach_arraybuffer(env.raw(), buffer.0) == sys::Status::napi_ok }
}

/// Ends the lease of a buffer that the caller has just detached.
#[napi]
pub fn end_lease(env: &Env, lease: f64) -> napi::Result<()> {
    call(env, |_| {
        drop(LEASES.take(count(lease)?));
        Ok(())
    })
}
