//! Reads a copy's options, which arrive as a `Float64Array` because objects cost microseconds.

use strided_boundary::copy_settings::{
    AXIS, BIASES, BLOCKING, CONVERTS, DST_TYPE, LISTS, PARTS, SCALES, SRC_TYPE,
};
use strided_copy::Scalar;
use strided_core::{Result, bail};
use strided_cuda::Ordering;
use strided_runtime::transfer::{Conversion, Settings};

use crate::js::{AnyValue, array_bytes, count};
use crate::state::State;

pub fn read_settings(state: &State, array: AnyValue, ordering: Ordering) -> Result<Settings> {
    let (address, size) = array_bytes(state.env, array)?;
    if size / 8 < LISTS || address % align_of::<f64>() != 0 {
        bail!(Argument, "a copy's settings must be a Float64Array of {LISTS} numbers or more");
    }
    // SAFETY: the array holds `size` aligned bytes, and no JavaScript runs while they are read.
    let numbers = unsafe { std::slice::from_raw_parts(address as *const f64, size / 8) };
    let mut lists = &numbers[LISTS..];
    let mut list = |length: f64| match lists.split_off(..count(length)?) {
        Some(list) => Ok(list),
        None => bail!(Argument, "a copy's settings end too soon"),
    };
    let scalar = |at: usize| {
        Scalar::from_dlpack(numbers[at] as u8, numbers[at + 1] as u8, numbers[at + 2] == 1.0)
    };

    let mut settings = Settings::plain(ordering);
    settings.blocking = (numbers[BLOCKING] >= 0.0).then_some(numbers[BLOCKING] == 1.0);
    if numbers[PARTS] >= 0.0 {
        let parts = list(2.0 * numbers[PARTS])?.chunks_exact(2);
        let parts = parts.map(|part| Ok((count(part[0])?, count(part[1])?)));
        settings.parts = Some(parts.collect::<Result<_>>()?);
    }
    if numbers[CONVERTS] == 1.0 {
        settings.conversion = Some(Conversion {
            dst: scalar(DST_TYPE)?,
            src: scalar(SRC_TYPE)?,
            axis: count(numbers[AXIS])?,
            scale: list(numbers[SCALES])?.to_vec(),
            bias: list(numbers[BIASES])?.to_vec(),
        });
    }
    Ok(settings)
}
