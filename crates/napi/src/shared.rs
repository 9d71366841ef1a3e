//! Bindings for memory that processes share.

use napi::Env;
use napi_derive::napi;
use strided_boundary::scratch::SIZE;
use strided_core::{Backing, shared};

use crate::handles::Handle;
use crate::js::count;
use crate::state::call;

/// Allocates memory that other processes can open.
#[napi]
pub fn allocate_shared(env: &Env, size: f64) -> napi::Result<Handle> {
    call(env, |state| state.insert(shared::allocate(count(size)?)?))
}

/// Maps a whole segment, and leaves its size in the scratch array.
#[napi]
pub fn open_shared(env: &Env, name: String) -> napi::Result<Handle> {
    call(env, |state| {
        let allocation = shared::open(&name)?;
        state.scratch.set(SIZE, allocation.size() as f64);
        state.insert(allocation)
    })
}

/// The name of the segment that an allocation is, if it is one, for a descriptor that will be opened.
#[napi]
pub fn describe_segment(env: &Env, handle: Handle) -> napi::Result<Option<String>> {
    call(env, |state| match state.allocation(handle)?.backing() {
        Backing::Shared(segment) => Ok(Some(segment.describe()?.into())),
        _ => Ok(None),
    })
}
