//! Bindings for one-use tokens that carry a reference to another thread.

use napi::Env;
use napi_derive::napi;
use strided_boundary::scratch::SIZE;
use strided_runtime::tokens;

use crate::handles::Handle;
use crate::state::call;

#[napi]
pub fn share(env: &Env, handle: Handle) -> napi::Result<String> {
    call(env, |state| Ok(tokens::share(state.lasting_allocation(handle)?)))
}

/// Uses the token up, and sets `SIZE`.
#[napi]
pub fn claim_shared(env: &Env, token: String) -> napi::Result<Handle> {
    call(env, |state| {
        let allocation = tokens::claim(&token)?;
        state.scratch.set(SIZE, allocation.size() as f64);
        state.insert(allocation)
    })
}
