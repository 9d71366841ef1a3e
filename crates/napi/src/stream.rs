//! Bindings that order an allocation's data on streams.

use napi::Env;
use napi_derive::napi;
use strided_core::{Result, bail};
use strided_cuda::{Ordering, Stream};

use crate::handles::Handle;
use crate::js::{Address, AnyValue};
use crate::reference::{Hold, Reference};
use crate::state::{State, call};

/// The handle that means "do not order": -1.
pub const UNORDERED: usize = usize::MAX;

/// A stream's handle, and the object that keeps it valid.
#[napi(object, object_to_js = false)]
pub struct StreamArgument {
    pub handle: Address,
    pub keep_alive: Option<AnyValue>,
}

/// Resolves a stream on the calling thread.
pub fn ordering_of(state: &State, stream: Option<StreamArgument>) -> Result<Ordering> {
    let Some(StreamArgument { handle: Address(handle), keep_alive }) = stream else {
        return Ok(Ordering::Own);
    };
    if handle == UNORDERED {
        return Ok(Ordering::Unordered);
    }
    let hold = |object| Reference::new(&state.thread, object, Hold::Strong);
    let keep_alive = keep_alive.map(hold).transpose()?;
    Ok(Ordering::On(Stream::from_handle(handle, keep_alive.map(|object| Box::new(object) as _))?))
}

/// Runs `action` on an allocation that a GPU can reach, unless `stream` is -1.
fn with_stream(
    env: &Env,
    handle: Handle,
    stream: StreamArgument,
    action: impl FnOnce(&State, &strided_core::Allocation, Stream) -> Result<()>,
) -> napi::Result<()> {
    call(env, |state| {
        if !strided_cuda::space_of(&*state.allocation(handle)?)?.is_device_accessible() {
            return Ok(());
        }
        match ordering_of(state, Some(stream))? {
            Ordering::On(stream) => action(state, &*state.lasting_allocation(handle)?, stream),
            _ => Ok(()),
        }
    })
}

#[napi]
pub fn stream_of(env: &Env, handle: Handle) -> napi::Result<Option<Address>> {
    call(env, |state| {
        let stream = strided_cuda::stream_of(&*state.allocation(handle)?)?;
        Ok(stream.map(|stream| Address(stream.handle())))
    })
}

/// Declares that fresh memory is already ordered on `stream`.
#[napi]
pub fn adopt_stream(env: &Env, handle: Handle, stream: StreamArgument) -> napi::Result<()> {
    with_stream(env, handle, stream, |_, allocation, stream| {
        strided_cuda::adopt(allocation, stream)
    })
}

/// Orders fresh memory between its producer's stream and its consumer's, both ways.
#[napi]
pub fn share_stream(
    env: &Env,
    handle: Handle,
    producer: StreamArgument,
    consumer: Option<StreamArgument>,
) -> napi::Result<()> {
    if producer.handle.0 == UNORDERED {
        return call(env, |_| bail!(Protocol, "a producer's stream cannot be -1"));
    }
    with_stream(env, handle, producer, |state, allocation, producer| {
        strided_cuda::adopt_shared(allocation, producer, ordering_of(state, consumer)?)
    })
}

#[napi]
pub fn order_after(env: &Env, handle: Handle, stream: StreamArgument) -> napi::Result<()> {
    with_stream(env, handle, stream, |_, allocation, stream| {
        strided_cuda::order_after(allocation, &stream)
    })
}

#[napi]
pub fn hand_to(env: &Env, handle: Handle, stream: StreamArgument) -> napi::Result<()> {
    with_stream(env, handle, stream, |_, allocation, stream| {
        strided_cuda::hand_to(allocation, &stream)
    })
}

#[napi]
pub fn prepare_host_access(env: &Env, handle: Handle) -> napi::Result<()> {
    call(env, |state| strided_cuda::prepare_host_access(&*state.allocation(handle)?))
}
