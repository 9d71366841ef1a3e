//! Bindings for streams.

use napi::Env;
use napi::bindgen_prelude::External;
use napi_derive::napi;
use strided_core::bail;
use strided_cuda::{Device, Ordering, Stream};

use super::Held;
use crate::js::Address;
use crate::state::call;
use crate::stream::{StreamArgument, ordering_of};

pub type HeldStream = External<Held<Stream>>;

#[napi]
pub fn cuda_stream_create(env: &Env, device: i32) -> napi::Result<HeldStream> {
    call(env, |_| Ok(Held::new(Stream::create(Device::get(device)?)?)))
}

/// Wraps a handle. A default stream is tied to `device`, if there is one.
#[napi]
pub fn cuda_stream_wrap(
    env: &Env,
    stream: StreamArgument,
    device: Option<i32>,
) -> napi::Result<HeldStream> {
    call(env, |state| {
        strided_cuda::availability()?;
        let Ordering::On(stream) = ordering_of(state, Some(stream))? else {
            bail!(Argument, "-1 means \"do not order\", and is not a stream; pass a handle");
        };
        Ok(Held::new(device.map_or_else(|| stream.clone(), |id| stream.on_device(id))))
    })
}

#[napi]
pub fn cuda_stream_handle(env: &Env, stream: &HeldStream) -> napi::Result<Address> {
    call(env, |_| Ok(Address(stream.get()?.handle())))
}

#[napi]
pub fn cuda_stream_wait(env: &Env, stream: &HeldStream, other: &HeldStream) -> napi::Result<()> {
    call(env, |_| stream.get()?.wait(&other.get()?))
}

#[napi]
pub fn cuda_stream_synchronize(env: &Env, stream: &HeldStream) -> napi::Result<()> {
    call(env, |_| stream.get()?.synchronize())
}

#[napi]
pub fn cuda_stream_close(stream: &HeldStream) {
    stream.close();
}
