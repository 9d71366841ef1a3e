//! Bindings that show native memory to JavaScript as external `ArrayBuffer`s.
//!
//! Each such *alias* has a number and its own reference, which ends when no buffer shows its bytes
//! any more, or sooner if Strided itself detaches it.

use std::ffi::c_void;
use std::ptr::null_mut;

use napi::Env;
use napi::sys::{self, napi_env};
use napi_derive::napi;
use strided_boundary::scratch::ALIAS;
use strided_runtime::memory::host_address;

use crate::backing_store::BackingStore;
use crate::handles::Handle;
use crate::holders::{ALIASES, Alias, Holder};
use crate::js::{AnyValue, check, count, integer};
use crate::state::call;

/// Ends an alias on a runtime whose backing stores cannot be held.
unsafe extern "C" fn finalize(_: napi_env, _: *mut c_void, alias: *mut c_void) {
    drop(ALIASES.take(alias as usize));
}

/// Returns the buffer and sets `ALIAS`; `null` where external buffers are forbidden.
/// Only a buffer for the user holds the object that keeps external memory alive.
#[napi(ts_return_type = "ArrayBuffer | null")]
pub fn create_alias(
    env: &Env,
    handle: Handle,
    offset: f64,
    size: f64,
    is_for_user: bool,
) -> napi::Result<Option<AnyValue>> {
    call(env, |state| {
        let allocation = match is_for_user {
            true => state.lasting_allocation(handle)?,
            false => state.allocation(handle)?,
        };
        let size = count(size)?;
        let data = host_address(&allocation, integer(offset)?, size)? as *mut c_void;
        let (alias, mut value) = (ALIASES.insert(allocation), null_mut());
        let hint = alias as *mut c_void;
        let finalize = (!BackingStore::is_available()).then_some(finalize as _);
        // SAFETY: the bytes lie within the allocation, which the alias keeps while they are shown.
        let status = unsafe {
            sys::napi_create_external_arraybuffer(state.env, data, size, finalize, hint, &mut value)
        };
        if status != sys::Status::napi_ok {
            drop(ALIASES.take(alias));
        }
        if status == sys::Status::napi_no_external_buffers_allowed {
            return Ok(None);
        }
        check(status, "create an ArrayBuffer")?;
        // SAFETY: it is an `ArrayBuffer`.
        if let Some(bytes) = unsafe { BackingStore::of(AnyValue(value)) } {
            state.holders.add(Holder::Alias(Alias { number: alias, bytes }));
        }
        state.scratch.set(ALIAS, alias as f64);
        Ok(Some(AnyValue(value)))
    })
}

/// A new handle on the allocation behind an alias; `null` if that has ended.
#[napi]
pub fn retain_alias(env: &Env, alias: f64) -> napi::Result<Option<Handle>> {
    call(env, |state| ALIASES.get(count(alias)?).map(|held| state.insert(held)).transpose())
}

/// Detaches an `ArrayBuffer`, on runtimes that have no `transfer()`.
#[napi]
pub fn detach(env: &Env, buffer: AnyValue) -> bool {
    // SAFETY: the value is live.
    unsafe { sys::napi_detach_arraybuffer(env.raw(), buffer.0) == sys::Status::napi_ok }
}

/// Ends an alias whose buffer the caller has just detached.
#[napi]
pub fn end_alias(env: &Env, alias: f64) -> napi::Result<()> {
    call(env, |_| {
        drop(ALIASES.take(count(alias)?));
        Ok(())
    })
}
