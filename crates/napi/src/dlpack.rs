//! Bindings for capsules: type-tagged externals that own a managed tensor.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{NonNull, null_mut};

use napi::Env;
use napi::sys::{self, napi_env};
use napi_derive::napi;
use strided_core::bridge::ExportRequest;
use strided_core::capsule::{Capsule, TYPE_TAG};
use strided_core::dlpack::{self, DLDataType, DLDevice, Managed};
use strided_core::{MAX_AXES, Result, bail};
use strided_cuda::{Ordering, Stream};

use crate::export::{Tensor, export};
use crate::js::{Address, Value, check, report_memory};
use crate::memory::assume_cuda;
use crate::region::{Lifetime, Region};
use crate::scratch::HEADER;
use crate::state::{State, call};
use crate::stream::{StreamArgument, ordering_of};

const TAG: sys::napi_type_tag = sys::napi_type_tag { lower: TYPE_TAG.0, upper: TYPE_TAG.1 };

/// An alias may come to be the last holder of its memory, so it weighs on the collector too; but
/// reporting a huge one in full would force a collection on every export.
const MOST_REPORTED_FOR_AN_ALIAS: usize = 8 << 20;
const CAPSULE_OVERHEAD: usize = 1024;

unsafe extern "C" fn finalize(env: napi_env, data: *mut c_void, _: *mut c_void) {
    // SAFETY: `wrap` boxed the capsule, and a finalizer runs once.
    let capsule = unsafe { Box::from_raw(data.cast::<Capsule>()) };
    report_memory(env, -capsule.reported_bytes);
}

fn wrap(env: napi_env, managed: Managed, weight: usize) -> Result<Value> {
    let reported = (weight + CAPSULE_OVERHEAD) as i64;
    let capsule = Box::into_raw(Box::new(Capsule::new(managed, reported)));
    let mut value = null_mut();
    // SAFETY: the external owns the box once it exists, and until then we do.
    unsafe {
        let status =
            sys::napi_create_external(env, capsule.cast(), Some(finalize), null_mut(), &mut value);
        check(status, "create a capsule").inspect_err(|_| drop(Box::from_raw(capsule)))?;
        report_memory(env, reported);
        check(sys::napi_type_tag_object(env, value, &TAG), "tag a capsule")?;
    }
    Ok(Value(value))
}

fn payload(env: napi_env, value: Value) -> Option<NonNull<Capsule>> {
    let (mut data, mut tagged) = (null_mut(), false);
    // SAFETY: the value is live, and is known to be an external before its tag is read.
    unsafe {
        if sys::napi_get_value_external(env, value.0, &mut data) == sys::Status::napi_ok {
            sys::napi_check_object_type_tag(env, value.0, &TAG, &mut tagged);
        }
    }
    NonNull::new(data.cast()).filter(|_| tagged)
}

/// Takes the tensor out of a capsule; `None` if it has been consumed.
fn take(env: napi_env, value: Value) -> Result<Option<Managed>> {
    let Some(mut capsule) = payload(env, value) else {
        bail!(Protocol, "expected a DLPack capsule; make one with toCapsule() or strided_dlpack.h");
    };
    // SAFETY: the tag promises this layout, and only this thread can reach the external.
    let capsule = unsafe { capsule.as_mut() };
    report_memory(env, -std::mem::take(&mut capsule.reported_bytes));
    Ok(capsule.take())
}

fn consume(env: napi_env, value: Value) -> Result<Managed> {
    match take(env, value)? {
        Some(managed) => Ok(managed),
        None => {
            bail!(Protocol, "this DLPack capsule has been consumed; ask its producer for another")
        }
    }
}

fn managed_at(address: Address, versioned: bool) -> Result<Managed> {
    match NonNull::new(address.0 as *mut c_void).filter(|_| address.0.is_multiple_of(8)) {
        // SAFETY: a raw address is taken on the user's word; the docs list it as a way to crash.
        Some(pointer) => Ok(unsafe { Managed::from_raw(pointer, versioned) }),
        None => bail!(Argument, "{:#x} is not the address of a DLPack managed tensor", address.0),
    }
}

/// Reads operand 0, and from the extras its dtype's code (-1 for none), bits, lanes and read-only flag.
pub fn read_tensor(state: &State, array: Value) -> Result<Tensor> {
    let [code, bits, lanes, readonly] = std::array::from_fn(|i| state.scratch.extras()[i].get());
    let dtype = DLDataType { code: code as u8, bits: bits as u8, lanes: lanes as u16 };
    let region = Region::read(state, 0, array, Lifetime::Held)?;
    Ok(Tensor { region, dtype: (code >= 0.0).then_some(dtype), readonly: readonly != 0.0 })
}

/// Exports the tensor in the scratch buffer, whose extras 4 to 7 are `versioned`, `copy` and the
/// device's type and id. Extra 0 then tells whether it was copied.
#[napi]
pub fn export_capsule(
    env: &Env,
    array: Value,
    stream: Option<StreamArgument>,
) -> napi::Result<Value> {
    call(env, |state| {
        let tensor = read_tensor(state, array)?;
        let extras = state.scratch.extras();
        let [versioned, copy, device_type, device_id] =
            std::array::from_fn(|i| extras[4 + i].get() as i32);
        let request = ExportRequest {
            stream: stream.as_ref().map_or(0, |stream| stream.handle.0 as i64),
            has_stream: stream.is_some(),
            versioned: versioned != 0,
            copy: copy as i8,
            avoid_negative_strides: false,
            device: DLDevice { device_type, device_id },
        };
        let resolve = |handle| match ordering_of(state, stream)? {
            Ordering::On(stream) => Ok(stream),
            _ => Stream::from_handle(handle, None),
        };
        let (managed, copied) = export(&tensor, &request, resolve)?;
        let size = tensor.region.geometry().volume() * tensor.region.itemsize;
        let alias = tensor.region.held().size().min(MOST_REPORTED_FOR_AN_ALIAS);
        let capsule = wrap(state.env, managed, if copied { size } else { alias });
        // Last, because letting go can run a user's `release`, which may use the scratch buffer.
        drop(tensor);
        extras[0].set(copied.into());
        capsule
    })
}

/// Returns a handle, and leaves the layout in operand 0. The extras get the dtype's code, bits and
/// lanes, the read-only flag, the size, and whether it is plain host memory.
fn import(state: &State, managed: Managed, locate: bool) -> Result<f64> {
    let (mut shape, mut strides) = ([0; MAX_AXES], [0; MAX_AXES]);
    let imported = dlpack::import(managed, locate, &mut shape, &mut strides)?;
    let (allocation, dtype) = (imported.allocation, imported.dtype);
    if locate {
        assume_cuda(&allocation)?;
    }
    let fill = |cells: &[Cell<f64>], values: &[f64]| {
        cells.iter().zip(values).for_each(|(cell, &value)| cell.set(value));
    };
    let operand = state.scratch.operand(0);
    let itemsize = dtype.itemsize().unwrap_or(0);
    fill(&operand[1..], &[imported.offset as f64, itemsize as f64, imported.ndim as f64]);
    for axis in 0..imported.ndim {
        fill(&operand[HEADER + 2 * axis..], &[shape[axis] as f64, strides[axis] as f64]);
    }
    let on_host = allocation.known_space() == Some(strided_core::Space::Host);
    if !on_host {
        strided_cuda::adopt_capsule(&allocation, Stream::LEGACY)?;
    }
    let extras = state.scratch.extras();
    fill(extras, &[dtype.code.into(), dtype.bits.into(), dtype.lanes.into()]);
    fill(
        &extras[3..],
        &[allocation.is_readonly().into(), allocation.size() as f64, on_host.into()],
    );
    state.insert(allocation)
}

#[napi]
pub fn import_capsule(env: &Env, capsule: Value) -> napi::Result<f64> {
    call(env, |state| import(state, consume(state.env, capsule)?, false))
}

pub fn import_pointer(
    state: &State,
    address: Address,
    versioned: bool,
    locate: bool,
) -> Result<f64> {
    import(state, managed_at(address, versioned)?, locate)
}

#[napi]
pub fn is_capsule(env: &Env, value: Value) -> bool {
    payload(env.raw(), value).is_some()
}

#[napi]
pub fn capsule_from_pointer(env: &Env, address: Address, versioned: bool) -> napi::Result<Value> {
    call(env, |state| {
        let managed = managed_at(address, versioned)?;
        let weight = dlpack::size_hint(&managed).min(MOST_REPORTED_FOR_AN_ALIAS);
        wrap(state.env, managed, weight)
    })
}

#[napi]
pub fn capsule_to_pointer(env: &Env, capsule: Value) -> napi::Result<Address> {
    call(env, |state| Ok(Address(consume(state.env, capsule)?.into_raw().as_ptr() as usize)))
}

#[napi]
pub fn close_capsule(env: &Env, capsule: Value) -> napi::Result<()> {
    call(env, |state| take(state.env, capsule).map(drop))
}
