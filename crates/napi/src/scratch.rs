//! The numbers that pass between JavaScript and a native call.
//!
//! There are two operands. Each is `handle, offset, itemsize, ndim`, then an extent and a byte
//! stride for every axis. Other arguments and results follow them.

use std::cell::Cell;
use std::ptr::null_mut;

use napi::sys::{self, napi_env};
use strided_core::{MAX_AXES, Result};

use crate::js::{Value, check};

pub const HEADER: usize = 4;
const OPERAND: usize = HEADER + 2 * MAX_AXES;
const LENGTH: usize = 2 * OPERAND + 8;

/// The memory of an `ArrayBuffer` that only `@strided/buffer` sees, and that it never detaches.
pub struct Scratch(*const Cell<f64>);

impl Scratch {
    /// The caller must keep the returned `ArrayBuffer` alive for as long as the scratch.
    pub fn new(env: napi_env) -> Result<(Self, Value)> {
        let (mut data, mut buffer) = (null_mut(), null_mut());
        // SAFETY: both outputs are writable.
        let status =
            unsafe { sys::napi_create_arraybuffer(env, LENGTH * 8, &mut data, &mut buffer) };
        check(status, "create the scratch buffer")?;
        Ok((Self(data.cast()), Value(buffer)))
    }

    fn cells(&self) -> &[Cell<f64>] {
        // SAFETY: the buffer is alive, aligned and this long, and only this thread uses it.
        unsafe { std::slice::from_raw_parts(self.0, LENGTH) }
    }

    pub fn operand(&self, index: usize) -> &[Cell<f64>] {
        &self.cells()[index * OPERAND..][..OPERAND]
    }

    pub fn extras(&self) -> &[Cell<f64>] {
        &self.cells()[2 * OPERAND..]
    }
}
