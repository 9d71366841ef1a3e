//! Bindings that export and import DLPack tensors.

use std::ffi::c_void;
use std::ptr::NonNull;

use napi::Env;
use napi_derive::napi;
use strided_boundary::scratch::{COPY, DEVICE_ID, DEVICE_TYPE, READONLY, SIZE, SPACE, VERSIONED};
use strided_core::bridge::{Consumer, ExportRequest};
use strided_core::dlpack::{DLDevice, Imported, Managed};
use strided_core::{Geometry, MAX_AXES, Result, bail};
use strided_cuda::{Ordering, Stream};
use strided_runtime::dlpack;
use strided_runtime::loan::take_deposited;

use crate::capsule::{consume, payload, take, wrap};
use crate::handles::Handle;
use crate::js::{Address, AnyValue};
use crate::operand::{read_tensor, write_tensor};
use crate::space;
use crate::state::{State, call};
use crate::stream::{StreamArgument, ordering_of};

fn managed_at(address: Address, versioned: bool) -> Result<Managed> {
    match NonNull::new(address.0 as *mut c_void).filter(|_| address.0.is_multiple_of(8)) {
        // SAFETY: a raw address is taken on the user's word; the docs list it as a way to crash.
        Some(pointer) => Ok(unsafe { Managed::from_raw(pointer, versioned) }),
        None => bail!(Argument, "{:#x} is not the address of a DLPack managed tensor", address.0),
    }
}

/// Exports the tensor in the scratch array, as `VERSIONED`, `COPY` and the device there ask.
#[napi]
pub fn export_capsule(
    env: &Env,
    array: AnyValue,
    stream: Option<StreamArgument>,
) -> napi::Result<AnyValue> {
    call(env, |state| {
        let tensor = read_tensor(state, array)?;
        let [versioned, copy, device_type, device_id] =
            [VERSIONED, COPY, DEVICE_TYPE, DEVICE_ID].map(|slot| state.scratch.get(slot) as i32);
        let request = ExportRequest {
            stream: stream.as_ref().map_or(0, |stream| stream.handle.0 as i64),
            has_stream: stream.is_some(),
            versioned: versioned != 0,
            copy: copy as i8,
            consumer: Consumer::Addon,
            device: DLDevice { device_type, device_id },
        };
        let resolve = |handle| match ordering_of(state, stream)? {
            Ordering::On(stream) => Ok(stream),
            _ => Stream::from_handle(handle, None),
        };
        wrap(state, dlpack::export(&tensor, &request, resolve)?)
    })
}

/// Leaves the tensor in the scratch array, with its `SIZE` and `SPACE`.
#[inline]
fn import(state: &State, managed: Managed, locate: bool) -> Result<Handle> {
    let (mut shape, mut strides) = ([0; MAX_AXES], [0; MAX_AXES]);
    let Imported { allocation, offset, dtype, ndim } =
        dlpack::import(managed, locate, &mut shape, &mut strides)?;
    let itemsize = dtype.itemsize().unwrap_or(0);
    let geometry = Geometry { shape: &shape[..ndim], strides: &strides[..ndim], itemsize };
    write_tensor(state, geometry, offset, dtype);
    state.scratch.set(READONLY, allocation.is_readonly());
    state.scratch.set(SIZE, allocation.size() as f64);
    state.scratch.set(SPACE, space::pack(allocation.known_space()));
    state.insert(allocation)
}

/// Consumes a capsule, and leaves its tensor in the scratch array.
#[napi]
pub fn import_capsule(env: &Env, capsule: AnyValue) -> napi::Result<Handle> {
    call(env, |state| import(state, consume(state.env, capsule)?, false))
}

/// The same for the tensor that was last deposited. With `locate`, the driver names its device.
#[napi]
#[inline]
pub fn import_deposited(env: &Env, locate: bool) -> napi::Result<Handle> {
    call(env, |state| import(state, take_deposited()?, locate))
}

#[napi]
pub fn capsule_from_deposited(env: &Env) -> napi::Result<AnyValue> {
    call(env, |state| wrap(state, take_deposited()?))
}

#[napi]
pub fn is_capsule(env: &Env, value: AnyValue) -> bool {
    payload(env.raw(), value).is_some()
}

#[napi]
pub fn capsule_from_pointer(
    env: &Env,
    address: Address,
    versioned: bool,
) -> napi::Result<AnyValue> {
    call(env, |state| wrap(state, managed_at(address, versioned)?))
}

#[napi]
pub fn capsule_to_pointer(env: &Env, capsule: AnyValue) -> napi::Result<Address> {
    call(env, |state| Ok(Address(consume(state.env, capsule)?.into_raw().as_ptr() as usize)))
}

#[napi]
pub fn close_capsule(env: &Env, capsule: AnyValue) -> napi::Result<()> {
    call(env, |state| take(state.env, capsule).map(drop))
}
