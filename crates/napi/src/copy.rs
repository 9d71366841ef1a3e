//! A shorter way to run a copy job at once, from the scratch array's operand 1 to its operand 0.
//! A small copy would spend most of its time on the lists that other jobs come in.

use napi::Env;
use napi_derive::napi;
use strided_cuda::Ordering;
use strided_runtime::Region;
use strided_runtime::transfer::{Settings, transfer};

use crate::copy_settings::read_settings;
use crate::js::AnyValue;
use crate::numbers::Numbers;
use crate::operand::{self, Lifetime};
use crate::state::call;
use crate::stream::{StreamArgument, ordering_of};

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
        let dst = operand::read(state, 0, dst, Lifetime::Call)?;
        let src = operand::read(state, 1, src, Lifetime::Call)?;
        // A stream is resolved only when a GPU can reach one side, so host copies need no driver.
        let on_device = dst.space().is_device_accessible() || src.space().is_device_accessible();
        let ordering = ordering_of(state, stream.filter(|_| on_device))?;
        transfer(&dst, &src, &read_settings(&mut Numbers::of(state, &settings)?, ordering)?)
    })
}
