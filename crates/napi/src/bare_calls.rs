//! The functions on which small copies, allocations and hand-offs depend, as bare callbacks.

use napi::Env;
use napi::bindgen_prelude::Object;
use napi_derive::napi;
use strided_bare_calls::{callback, replace};

use crate::{collector, copy, dlpack, loan, memory};

#[napi(module_exports)]
pub fn replace_with_bare_calls(exports: Object, env: Env) -> napi::Result<()> {
    // Node unloads an addon with the last worker that uses it, but its threads and memory live on.
    strided_core::library::pin(replace_with_bare_calls as *const _);
    replace(
        env,
        exports,
        &[
            ("lend", callback!(loan::lend: array)),
            ("allocate", callback!(memory::allocate: size, zeroed)),
            ("release", callback!(memory::release: handle)),
            ("watchOwner", callback!(collector::watch_owner: owner, handle)),
            ("watchOther", callback!(collector::watch_other: holder, number, release)),
            ("copy", callback!(copy::copy: dst, src)),
            ("importDeposited", callback!(dlpack::import_deposited: locate)),
        ],
    )
}
