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

/// Lends the tensor in the scratch array, and gives the number by which it is claimed.
#[napi]
pub fn lend(env: &Env, array: AnyValue) -> napi::Result<f64> {
    call(env, |state| Ok(loan::lend(read_tensor(state, array)?) as f64))
}

/// Ends a loan, unless it has been claimed.
#[napi]
pub fn end_loan(env: &Env, number: f64) -> napi::Result<()> {
    call(env, |_| {
        drop(loan::take_back(number as u64));
        Ok(())
    })
}
