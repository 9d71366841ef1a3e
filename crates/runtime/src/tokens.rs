//! One-use tokens that carry a reference to another thread.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use strided_core::{Allocation, Result, bail};

use crate::Registry;

static TOKENS: Registry = Registry::new();

/// Keeps a token of another process, or another copy of the addon, from naming memory of this one.
static PREFIX: LazyLock<String> =
    LazyLock::new(|| format!("{:016x}-", RandomState::new().hash_one(std::process::id())));

/// Holds `allocation` until the token is claimed.
pub fn share(allocation: Arc<Allocation>) -> String {
    format!("{}{}", *PREFIX, TOKENS.insert(allocation))
}

/// Uses the token up.
pub fn claim(token: &str) -> Result<Arc<Allocation>> {
    let Some(id) = token.strip_prefix(&*PREFIX).and_then(|id| id.parse().ok()) else {
        bail!(
            Protocol,
            "share token {token} was not made in this process, or there are two installed copies \
             of Strided; send it to a worker thread, and run `npm dedupe`"
        );
    };
    match TOKENS.take(id) {
        Some(allocation) => Ok(allocation),
        None => bail!(
            Closed,
            "share token {token} has been used or discarded; call share() for each receiver"
        ),
    }
}
