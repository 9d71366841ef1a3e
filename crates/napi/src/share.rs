//! Bindings for one-use tokens that carry a reference to another thread.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use napi::Env;
use napi_derive::napi;
use strided_core::bail;

use crate::registry::Registry;
use crate::state::call;

static TOKENS: Registry = Registry::new();

/// Keeps a token of another process from naming memory of this one.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("{:016x}-", RandomState::new().hash_one(std::process::id())));

#[napi]
pub fn share(env: &Env, handle: f64) -> napi::Result<String> {
    call(env, |state| Ok(format!("{}{}", *PREFIX, TOKENS.insert(state.escape(handle)?))))
}

/// Uses the token up. Returns a handle, and leaves the allocation's size in extra 0.
#[napi]
pub fn claim_shared(env: &Env, token: String) -> napi::Result<f64> {
    call(env, |state| {
        let Some(id) = token.strip_prefix(&*PREFIX).and_then(|id| id.parse().ok()) else {
            bail!(
                Protocol,
                "share token {token} was not made in this process; send it to a worker thread"
            );
        };
        let Some(allocation) = TOKENS.take(id) else {
            bail!(
                Closed,
                "share token {token} has been used or discarded; call share() for each receiver"
            );
        };
        state.scratch.extras()[0].set(allocation.size() as f64);
        state.insert(allocation)
    })
}
