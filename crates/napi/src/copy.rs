//! Bindings for copies from the scratch buffer's operand 1 to its operand 0.

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;
use strided_copy::Scalar;
use strided_core::Result;
use strided_cuda::Ordering;

use crate::js::{Value, count};
use crate::region::{Lifetime, Region};
use crate::state::{State, call, contain};
use crate::stream::{StreamArgument, ordering_of};
use crate::transfer::{Conversion, Settings, check, transfer};

/// A real dtype, as DLPack numbers it.
#[napi(object, object_to_js = false)]
pub struct ScalarArgument {
    pub code: u8,
    pub bits: u8,
    pub swapped: bool,
}

#[napi(object, object_to_js = false)]
pub struct ConversionArgument {
    pub dst: ScalarArgument,
    pub src: ScalarArgument,
    pub scale: Vec<f64>,
    pub bias: Vec<f64>,
    pub axis: u32,
}

#[napi(object, object_to_js = false)]
pub struct CopyOptions {
    pub conversion: Option<ConversionArgument>,
    pub parts: Option<Vec<(f64, f64)>>,
    pub stream: Option<StreamArgument>,
    pub blocking: Option<bool>,
}

fn conversion_of(argument: ConversionArgument) -> Result<Conversion> {
    let ConversionArgument { dst, src, scale, bias, axis } = argument;
    let scalar = |of: ScalarArgument| Scalar::from_dlpack(of.code, of.bits, of.swapped);
    Ok(Conversion { dst: scalar(dst)?, src: scalar(src)?, scale, bias, axis: axis as usize })
}

/// A stream is resolved only when a GPU can reach one side, so host copies need no driver.
fn settings_of(
    state: &State,
    dst: &Region,
    src: &Region,
    options: CopyOptions,
) -> Result<Settings> {
    let CopyOptions { conversion, parts, stream, blocking } = options;
    let on_device = dst.space.is_device_accessible() || src.space.is_device_accessible();
    let part = |(offset, size)| Ok((count(offset)?, count(size)?));
    Ok(Settings {
        conversion: conversion.map(conversion_of).transpose()?,
        parts: parts.map(|parts| parts.into_iter().map(part).collect::<Result<_>>()).transpose()?,
        ordering: ordering_of(state, stream.filter(|_| on_device))?,
        blocking,
    })
}

/// A copy with no options, which is the hot path.
#[napi]
pub fn copy(env: &Env, dst: Value, src: Value) -> napi::Result<()> {
    call(env, |state| {
        let dst = Region::read(state, 0, dst, Lifetime::Call)?;
        let src = Region::read(state, 1, src, Lifetime::Call)?;
        transfer(&dst, &src, &Settings::plain(Ordering::Own))
    })
}

#[napi]
pub fn copy_with(env: &Env, dst: Value, src: Value, options: CopyOptions) -> napi::Result<()> {
    call(env, |state| {
        let dst = Region::read(state, 0, dst, Lifetime::Call)?;
        let src = Region::read(state, 1, src, Lifetime::Call)?;
        transfer(&dst, &src, &settings_of(state, &dst, &src, options)?)
    })
}

/// A copy in flight, which holds its own references.
pub struct CopyTask(Option<(Region, Region, Settings)>);

impl Task for CopyTask {
    type Output = Result<()>;
    type JsValue = Option<Value>;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        let Some((dst, src, settings)) = &self.0 else { return Ok(Ok(())) };
        Ok(contain(|| transfer(dst, src, settings)))
    }

    fn resolve(&mut self, env: Env, outcome: Self::Output) -> napi::Result<Self::JsValue> {
        // Letting go here runs a user's `release` before the promise settles.
        self.0 = None;
        let Err(error) = outcome else { return Ok(None) };
        call(&env, |state| Ok(state.error_value(error)))?.map(Some)
    }
}

/// Copies on the libuv pool. The promise gives `null`, or the error to throw.
#[napi]
pub fn copy_async(
    env: &Env,
    dst: Value,
    src: Value,
    options: CopyOptions,
) -> napi::Result<AsyncTask<CopyTask>> {
    call(env, |state| {
        let dst = Region::read(state, 0, dst, Lifetime::Held)?;
        let src = Region::read(state, 1, src, Lifetime::Held)?;
        let settings =
            Settings { blocking: Some(true), ..settings_of(state, &dst, &src, options)? };
        // Refusing now leaves JavaScript's memory unmarked.
        check(&dst, &src, &settings)?;
        Ok(AsyncTask::new(CopyTask(Some((dst, src, settings)))))
    })
}
