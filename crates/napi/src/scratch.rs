//! The array through which numbers pass between JavaScript and a native call.

use std::cell::Cell;
use std::ptr::null_mut;

use napi::sys::{self, napi_env};
use strided_boundary::scratch::{LENGTH, OPERAND_LENGTH};
use strided_core::Result;

use crate::js::{AnyValue, check};

/// The memory of an `ArrayBuffer` that only `@strided/buffer` sees, and that it never detaches.
pub struct Scratch(*const Cell<f64>);

impl Scratch {
    /// The caller must keep the returned `ArrayBuffer` alive for as long as the scratch.
    pub fn new(env: napi_env) -> Result<(Self, AnyValue)> {
        let (mut data, mut buffer) = (null_mut(), null_mut());
        // SAFETY: both outputs are writable.
        let status =
            unsafe { sys::napi_create_arraybuffer(env, LENGTH * 8, &mut data, &mut buffer) };
        check(status, "create the scratch array")?;
        Ok((Self(data.cast()), AnyValue(buffer)))
    }

    fn cells(&self) -> &[Cell<f64>] {
        // SAFETY: the buffer is alive, aligned and this long, and only this thread uses it.
        unsafe { std::slice::from_raw_parts(self.0, LENGTH) }
    }

    pub fn operand(&self, index: usize) -> &[Cell<f64>] {
        &self.cells()[index * OPERAND_LENGTH..][..OPERAND_LENGTH]
    }

    pub fn get(&self, slot: usize) -> f64 {
        self.cells()[slot].get()
    }

    pub fn set(&self, slot: usize, value: impl Into<f64>) {
        self.cells()[slot].set(value.into());
    }
}
