//! Bindings that make, count and describe allocations.

use std::sync::Arc;

use napi::Env;
use napi_derive::napi;
use strided_core::{Backing, bail, host};
use strided_runtime::memory::{self, Location};

use crate::backing_store::BackingStore;
use crate::handles::{Entry, Handle};
use crate::js::{Address, AnyValue, array_bytes, count};
use crate::reference::{Hold, Reference};
use crate::space;
use crate::state::call;
use crate::stream::{StreamArgument, ordering_of};

/// Allocates plain host memory.
#[napi]
#[inline]
pub fn allocate(env: &Env, size: f64, zeroed: bool) -> napi::Result<Handle> {
    call(env, |state| state.insert(host::allocate(count(size)?, zeroed)?))
}

/// Allocates in a space, on `stream` or else on the legacy stream.
#[napi]
pub fn allocate_in(
    env: &Env,
    space: i32,
    size: f64,
    stream: Option<StreamArgument>,
) -> napi::Result<Handle> {
    call(env, |state| {
        let Location::Known(space) = space::unpack(space) else {
            bail!(Argument, "cannot allocate in the unknown space {space}");
        };
        state.insert(memory::allocate_in(space, count(size)?, &ordering_of(state, stream)?)?)
    })
}

/// Allocates in the memory space of `handle`, on `stream` or else on that allocation's stream.
#[napi]
pub fn allocate_like(
    env: &Env,
    handle: Handle,
    size: f64,
    stream: Option<StreamArgument>,
) -> napi::Result<Handle> {
    call(env, |state| {
        let (model, ordering) = (state.allocation(handle)?, ordering_of(state, stream)?);
        state.insert(memory::allocate_like(&model, count(size)?, &ordering)?)
    })
}

/// Wraps external memory, which `keep_alive` keeps valid. With `is_release`, it is called at the end.
#[napi]
pub fn adopt(
    env: &Env,
    address: Address,
    size: f64,
    readonly: bool,
    space: i32,
    keep_alive: Option<AnyValue>,
    is_release: bool,
) -> napi::Result<Handle> {
    call(env, |state| {
        let (size, location) = (count(size)?, space::unpack(space));
        let hold = if is_release { Hold::Callback } else { Hold::Weak };
        let keep_alive = keep_alive.map(|object| Reference::new(&state.thread, object, hold));
        let keep_alive = keep_alive.transpose()?.map(Arc::new);
        let backing =
            keep_alive.clone().map_or(Backing::Nothing, |object| Backing::Object(Box::new(object)));
        // SAFETY: a raw address is taken on the user's word; the docs list it as a way to crash.
        let allocation = unsafe { memory::adopt(address.0, size, readonly, location, backing) }?;
        state.insert(Entry { allocation, keep_alive: keep_alive.filter(|_| !is_release) })
    })
}

#[napi]
pub fn retain(env: &Env, handle: Handle) -> napi::Result<Handle> {
    call(env, |state| {
        let entry = state.handles.borrow().get(handle)?.clone();
        state.insert(entry)
    })
}

/// Drops the reference of an owner that is being closed. A stale handle is ignored.
#[napi]
#[inline]
pub fn release(env: &Env, handle: Handle) -> napi::Result<()> {
    call(env, |state| {
        let removed = state.handles.borrow_mut().remove(handle);
        if let Some(Entry { allocation, .. }) = &removed
            && let Backing::Shared(segment) = allocation.backing()
            && Arc::strong_count(allocation) == 1
        {
            segment.withdraw_descriptors();
        }
        Ok(())
    })
}

#[napi]
pub fn address_of(env: &Env, handle: Handle) -> napi::Result<Address> {
    call(env, |state| Ok(Address(state.allocation(handle)?.address())))
}

/// Whether the bytes of an `ArrayBuffer` can be held apart from the object.
#[napi]
pub fn holds_bytes() -> bool {
    BackingStore::is_available()
}

#[napi]
pub fn address_of_array(env: &Env, array: AnyValue) -> napi::Result<Address> {
    call(env, |state| Ok(Address(array_bytes(state.env, array)?.0)))
}

#[napi]
pub fn space_of(env: &Env, handle: Handle) -> napi::Result<i32> {
    call(env, |state| Ok(space::pack(Some(strided_cuda::space_of(&*state.allocation(handle)?)?))))
}
