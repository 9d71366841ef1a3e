//! Bindings for the collector.

use std::sync::Once;

use napi::Env;
use napi_derive::napi;
use strided_boundary::weight::HOLDER;
use strided_core::host;

use crate::handles::Handle;
use crate::holders::Holder;
use crate::js::{AnyValue, report_memory};
use crate::state::call;
use crate::weak::Weak;

/// Has a sweep release `handle` once `owner` has been collected.
#[napi]
#[inline]
pub fn watch_owner(env: &Env, owner: AnyValue, handle: Handle) -> napi::Result<()> {
    call(env, |state| {
        state.handles.borrow_mut().set_owner(handle, Weak::new(state.env, owner)?);
        state.holders.add(Holder::Owner(handle));
        Ok(())
    })
}

/// What `watchOwner` was given; `null` once that is closed or collected.
#[napi(ts_return_type = "object | null")]
pub fn owner_of(env: &Env, handle: Handle) -> napi::Result<Option<AnyValue>> {
    call(env, |state| Ok(state.handles.borrow().owner_of(handle)))
}

/// Has a sweep pass `number` to `release` once `holder` has been collected.
#[napi(ts_args_type = "holder: object, number: number, release: (numbers: number[]) => void")]
#[inline]
pub fn watch_other(
    env: &Env,
    holder: AnyValue,
    number: f64,
    release: AnyValue,
) -> napi::Result<()> {
    call(env, |state| {
        let releaser = state.holders.releaser(state.env, &state.thread, release)?;
        state.holders.add(Holder::Other(Weak::new(state.env, holder)?, releaser, number));
        Ok(())
    })
}

/// The living holders that `watchOther` was given with this `release`.
#[napi(ts_args_type = "release: (numbers: number[]) => void", ts_return_type = "object[]")]
pub fn watched_with(env: &Env, release: AnyValue) -> napi::Result<Vec<AnyValue>> {
    call(env, |state| {
        Ok(state.holders.released_by(&state.holders.releaser(state.env, &state.thread, release)?))
    })
}

/// Lets go for the young holders that have been collected, or for all of them.
#[napi]
pub fn sweep(env: &Env, includes_old: bool) -> napi::Result<()> {
    static FIRST: Once = Once::new();
    if !includes_old {
        FIRST.call_once(host::expect_batches_of_frees);
    }
    call(env, |state| state.holders.sweep(state.env, &state.handles, includes_old))
}

/// The weight of the process's allocations, and of this thread's holders.
#[napi]
pub fn held_weight(env: &Env) -> napi::Result<f64> {
    call(env, |state| Ok((strided_core::live_weight() + HOLDER * state.holders.count()) as f64))
}

/// Tells V8 how much native memory this thread's JavaScript holds, in place of the last figure.
#[napi]
pub fn report_weight(env: &Env, weight: i64) -> napi::Result<()> {
    call(env, |state| {
        report_memory(state.env, weight - state.reported_weight.replace(weight));
        Ok(())
    })
}

/// The bytes that `malloc` has handed out; 0 where it cannot be asked.
#[napi]
pub fn malloc_bytes() -> f64 {
    host::malloc_bytes() as f64
}
