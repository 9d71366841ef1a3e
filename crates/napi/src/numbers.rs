//! Reads a `Float64Array` from its start, for arguments that would cost microseconds as objects.

use std::cell::Cell;

use strided_core::{Result, bail};

use crate::js::{AnyValue, array_bytes, count};
use crate::state::State;

pub struct Numbers<'a>(&'a [Cell<f64>]);

impl<'a> Numbers<'a> {
    /// No JavaScript may run while they are read.
    pub fn of(state: &State, array: &'a AnyValue) -> Result<Self> {
        let (address, size) = array_bytes(state.env, *array)?;
        if size < 8 || address % align_of::<f64>() != 0 {
            bail!(Argument, "expected a Float64Array that is not empty");
        }
        // SAFETY: the array holds `size` aligned bytes, and lasts as long as the call.
        Ok(Self(unsafe { std::slice::from_raw_parts(address as *const Cell<f64>, size / 8) }))
    }

    /// Those that are left.
    pub fn rest(&self) -> &'a [Cell<f64>] {
        self.0
    }

    #[inline]
    pub fn next_list(&mut self, length: usize) -> Result<&'a [Cell<f64>]> {
        match self.0.split_off(..length) {
            Some(list) => Ok(list),
            None => bail!(Argument, "a list of numbers ends too soon"),
        }
    }

    #[inline]
    pub fn next_count(&mut self) -> Result<usize> {
        count(self.next_list(1)?[0].get())
    }
}
