//! Reads the arguments of work with any number of operands: one `Float64Array`, and an array of the
//! typed arrays of those operands that have no handle, in order.

use std::cell::Cell;
use std::ptr::null_mut;

use napi::sys;
use strided_core::Result;
use strided_cuda::Ordering;
use strided_runtime::Region;
use strided_runtime::transfer::Settings;

use crate::copy_settings::read_settings;
use crate::js::{AnyValue, check};
use crate::numbers::Numbers;
use crate::operand::{self, Lifetime};
use crate::state::State;
use crate::stream::{StreamArgument, ordering_of};

pub struct Reader<'a> {
    pub state: &'a State,
    pub numbers: Numbers<'a>,
    arrays: AnyValue,
    arrays_read: u32,
    pub lifetime: Lifetime,
    /// Whether the work must be done when it returns, and not only queued on a GPU.
    pub blocks: bool,
    /// Whether a GPU can reach any operand so far. Otherwise a stream needs no driver.
    pub on_device: bool,
}

impl<'a> Reader<'a> {
    pub fn new(
        state: &'a State,
        numbers: &'a AnyValue,
        arrays: AnyValue,
        lifetime: Lifetime,
    ) -> Result<Self> {
        let numbers = Numbers::of(state, numbers)?;
        Ok(Self {
            state,
            numbers,
            arrays,
            arrays_read: 0,
            lifetime,
            blocks: false,
            on_device: false,
        })
    }

    pub fn operand(&mut self) -> Result<Region> {
        let mut region = Region::default();
        self.read_operand(&mut region).map(|_| region)
    }

    /// Gives the operand's slots.
    pub fn read_operand(&mut self, region: &mut Region) -> Result<&'a [Cell<f64>]> {
        let (state, lifetime) = (self.state, self.lifetime);
        let cells = operand::next_cells(&mut self.numbers)?;
        operand::read_cells(region, state, cells, || self.next_array(), lifetime)?;
        self.on_device |= region.space().is_device_accessible();
        Ok(cells)
    }

    pub fn next_array(&mut self) -> Result<AnyValue> {
        let (env, mut array) = (self.state.env, null_mut());
        // SAFETY: the value is live, and the output is writable. A plain array has no getters.
        let status =
            unsafe { sys::napi_get_element(env, self.arrays.0, self.arrays_read, &mut array) };
        self.arrays_read += 1;
        check(status, "read an operand").map(|()| AnyValue(array))
    }

    /// Call it after the last operand.
    pub fn ordering(&self, stream: Option<StreamArgument>) -> Result<Ordering> {
        ordering_of(self.state, stream.filter(|_| self.on_device))
    }

    pub fn settings(&mut self, ordering: Ordering) -> Result<Settings> {
        let mut settings = read_settings(&mut self.numbers, ordering)?;
        if self.blocks {
            settings.blocking = Some(true);
        }
        Ok(settings)
    }
}
