//! Bindings for events.

use std::sync::{Arc, OnceLock};

use napi::Env;
use napi::bindgen_prelude::External;
use napi_derive::napi;
use strided_core::Result;
use strided_cuda::Event;

use super::Held;
use super::stream::HeldStream;
use crate::js::AnyValue;
use crate::reference::{Hold, Reference};
use crate::state::call;

type HeldEvent = External<Held<Arc<Event>>>;

/// How a wait in the background ended.
type Outcome = External<Arc<OnceLock<Result<()>>>>;

#[napi]
pub fn cuda_event_record(env: &Env, stream: &HeldStream, timed: bool) -> napi::Result<HeldEvent> {
    call(env, |_| Ok(Held::new(Arc::new(stream.get()?.record(timed)?))))
}

#[napi]
pub fn cuda_event_wait(env: &Env, stream: &HeldStream, event: &HeldEvent) -> napi::Result<()> {
    call(env, |_| stream.get()?.wait_event(&*event.get()?))
}

#[napi]
pub fn cuda_event_is_done(env: &Env, event: &HeldEvent) -> napi::Result<bool> {
    call(env, |_| event.get()?.is_done())
}

#[napi]
pub fn cuda_event_synchronize(env: &Env, event: &HeldEvent) -> napi::Result<()> {
    call(env, |_| event.get()?.synchronize())
}

#[napi]
pub fn cuda_event_elapsed(env: &Env, end: &HeldEvent, start: &HeldEvent) -> napi::Result<f64> {
    call(env, |_| Ok(end.get()?.elapsed_since(&*start.get()?)?.into()))
}

/// Calls `callback` on this thread once the event's work has ended, unless the thread has by then.
#[napi]
pub fn cuda_event_notify(
    env: &Env,
    event: &HeldEvent,
    callback: AnyValue,
) -> napi::Result<Outcome> {
    call(env, |state| {
        let event = event.get()?;
        let callback = Reference::new(&state.thread, callback, Hold::Callback)?;
        let outcome = Arc::new(OnceLock::new());
        let slot = outcome.clone();
        event.notify(move |result| {
            slot.get_or_init(|| result);
            drop(callback);
        });
        Ok(External::new(outcome))
    })
}

/// Throws if the wait failed.
#[napi]
pub fn cuda_check_outcome(env: &Env, outcome: &Outcome) -> napi::Result<()> {
    call(env, |_| outcome.get().cloned().unwrap_or(Ok(())))
}

#[napi]
pub fn cuda_event_close(event: &HeldEvent) {
    event.close();
}
