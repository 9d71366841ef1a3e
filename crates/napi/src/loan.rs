//! Bindings that lend tensors to the Python addon.

use napi::Env;
use napi_derive::napi;
use strided_runtime::loan;

use crate::js::{Address, AnyValue};
use crate::operand::read_tensor;
use crate::state::call;

/// The C function table through which loans are used.
#[napi]
pub fn bridge_table() -> Address {
    Address(&raw const loan::TABLE as usize)
}

/// Lends the tensor in the scratch array. The loan holds its own reference.
#[napi]
pub fn lend(env: &Env, array: AnyValue) -> napi::Result<Address> {
    call(env, |state| Ok(Address(loan::lend(read_tensor(state, array)?) as usize)))
}
