//! Bindings that make, count and describe allocations.

use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use strided_core::{Allocation, Result, Space, host};
use strided_cuda::Stream;

use crate::handles::Entry;
use crate::js::{Address, Value, array_bytes, count, report_memory};
use crate::reference::{Hold, Reference};
use crate::state::{State, call};
use crate::stream::{StreamArgument, ordering_of};
use crate::transfer::allocate_beside;

/// A space as one number: its kind, plus four times its device.
fn encode(space: Space) -> i32 {
    match space {
        Space::Host => 0,
        Space::Device(device) => 1 + 4 * device,
        Space::Pinned => 2,
        Space::Managed(device) => 3 + 4 * device,
    }
}

/// The space of memory that a CUDA producer gave without naming its device.
const SOME_CUDA_SPACE: i32 = -2;

/// Where the driver cannot be asked, such memory counts as device 0's, so the host never reads it.
pub fn assume_cuda(allocation: &Allocation) -> Result<()> {
    if allocation.size() == 0 || strided_cuda::availability().is_err() {
        allocation.space_or_locate(|| Ok(Space::Device(0)))?;
    }
    Ok(())
}

/// A negative number leaves the space to be asked of the driver.
fn decode(space: i32) -> Option<Space> {
    let device = space / 4;
    let spaces = [Space::Host, Space::Device(device), Space::Pinned, Space::Managed(device)];
    usize::try_from(space).ok().map(|space| spaces[space % 4])
}

pub fn allocate(state: &State, size: f64, zeroed: bool) -> Result<f64> {
    state.insert(host::allocate(count(size)?, zeroed)?)
}

/// Allocates in the memory space of `handle`, on `stream` or else on that allocation's stream.
#[napi]
pub fn allocate_like(
    env: &Env,
    handle: f64,
    size: f64,
    stream: Option<StreamArgument>,
) -> napi::Result<f64> {
    call(env, |state| {
        let (model, ordering) = (state.allocation(handle)?, ordering_of(state, stream)?);
        state.insert(allocate_beside(&model, count(size)?, &ordering)?)
    })
}

/// Wraps external memory, which `keeper` keeps valid. With `is_release`, it is called at the end.
#[napi]
pub fn adopt(
    env: &Env,
    address: Address,
    size: f64,
    readonly: bool,
    space: i32,
    keeper: Option<Value>,
    is_release: bool,
) -> napi::Result<f64> {
    call(env, |state| {
        let size = count(size)?;
        let hold = if is_release { Hold::Callback } else { Hold::Weak };
        let keep =
            |keeper| -> Result<_> { Reference::new(&state.home, keeper, hold).map(Arc::new) };
        let owner = keeper.map(keep).transpose()?;
        let held = owner.clone();
        let release = Box::new(|| drop(held));
        // SAFETY: a raw address is taken on the user's word; the docs list it as a way to crash.
        let allocation =
            unsafe { Allocation::new(address.0, size, readonly, decode(space), release) };
        if space == SOME_CUDA_SPACE {
            assume_cuda(&allocation)?;
            strided_cuda::adopt_capsule(&allocation, Stream::LEGACY)?;
        }
        state.insert(Entry { allocation, owner: owner.filter(|_| !is_release) })
    })
}

#[napi]
pub fn retain(env: &Env, handle: f64) -> napi::Result<f64> {
    call(env, |state| {
        let entry = state.handles.borrow().get(handle)?.clone();
        state.insert(entry)
    })
}

/// Drops a reference. A stale handle is ignored.
pub fn release(state: &State, handle: f64) -> Result<()> {
    let removed = state.handles.borrow_mut().remove(handle);
    if let Some((_entry, reported)) = removed {
        report_memory(state.env, -reported);
    }
    Ok(())
}

/// Tells the garbage collector what collecting this handle's owner would free.
#[napi]
pub fn report_size(env: &Env, handle: f64) -> napi::Result<()> {
    call(env, |state| {
        let bytes = state.handles.borrow_mut().mark_reported(handle);
        report_memory(state.env, bytes);
        Ok(())
    })
}

#[napi]
pub fn address_of(env: &Env, handle: f64) -> napi::Result<Address> {
    call(env, |state| Ok(Address(state.allocation(handle)?.address())))
}

#[napi]
pub fn address_of_array(env: &Env, array: Value) -> napi::Result<Address> {
    call(env, |state| Ok(Address(array_bytes(state.env, array)?.0)))
}

#[napi]
pub fn space_of(env: &Env, handle: f64) -> napi::Result<i32> {
    call(env, |state| Ok(encode(strided_cuda::space_of(&*state.allocation(handle)?)?)))
}
