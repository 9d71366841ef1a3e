//! Bindings for copies from the scratch array's operand 1 to its operand 0.

use napi::Env;
use napi::bindgen_prelude::AsyncTask;
use napi_derive::napi;
use strided_core::Result;
use strided_cuda::Ordering;
use strided_runtime::Region;
use strided_runtime::transfer::{Settings, check, transfer};

use crate::copy_settings::read_settings;
use crate::js::AnyValue;
use crate::numbers::Numbers;
use crate::operand::{self, Lifetime};
use crate::state::{State, call};
use crate::stream::{StreamArgument, ordering_of};
use crate::task::{CopyTask, on_the_pool};

/// A copy with no options. Further arguments are kept from the collector until it returns.
#[napi(ts_args_type = "dst: AnyValue, src: AnyValue, ...keepAlive: object[]")]
#[inline]
pub fn copy(env: &Env, dst_array: AnyValue, src_array: AnyValue) -> napi::Result<()> {
    call(env, |state| {
        let (mut dst, mut src) = (Region::default(), Region::default());
        operand::read_into(&mut dst, state, 0, dst_array, Lifetime::Call)?;
        operand::read_into(&mut src, state, 1, src_array, Lifetime::Call)?;
        transfer(&dst, &src, &Settings::plain(Ordering::Own))
    })
}

fn read_copy(
    state: &State,
    [dst, src, settings]: [AnyValue; 3],
    stream: Option<StreamArgument>,
    lifetime: Lifetime,
) -> Result<(Region, Region, Settings)> {
    let (dst, src) =
        (operand::read(state, 0, dst, lifetime)?, operand::read(state, 1, src, lifetime)?);
    // A stream is resolved only when a GPU can reach one side, so host copies need no driver.
    let on_device = dst.space().is_device_accessible() || src.space().is_device_accessible();
    let ordering = ordering_of(state, stream.filter(|_| on_device))?;
    Ok((dst, src, read_settings(&mut Numbers::of(state, &settings)?, ordering)?))
}

/// Like `copy`, with options.
#[napi(
    ts_args_type = "dst: AnyValue, src: AnyValue, settings: Float64Array, stream: StreamArgument | undefined, ...keepAlive: object[]"
)]
pub fn copy_with(
    env: &Env,
    dst: AnyValue,
    src: AnyValue,
    settings: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<()> {
    call(env, |state| {
        let (dst, src, settings) = read_copy(state, [dst, src, settings], stream, Lifetime::Call)?;
        transfer(&dst, &src, &settings)
    })
}

/// Copies on the libuv pool. The promise gives `null`, or the error to throw.
#[napi(ts_return_type = "Promise<Error | null>")]
pub fn copy_async(
    env: &Env,
    dst: AnyValue,
    src: AnyValue,
    settings: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<AsyncTask<CopyTask>> {
    call(env, |state| {
        let (dst, src, mut settings) =
            read_copy(state, [dst, src, settings], stream, Lifetime::Held)?;
        settings.blocking = Some(true);
        // A refusal comes before any work is queued.
        check(&dst, &src, &settings)?;
        Ok(on_the_pool(move || transfer(&dst, &src, &settings)))
    })
}
