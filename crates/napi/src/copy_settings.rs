//! Reads a copy's options.

use std::cell::Cell;

use strided_boundary::copy_settings::{
    AXIS, BIASES, BLOCKING, CONVERTS, DST_TYPE, LISTS, PARTS, ROUNDS, SCALES, SRC_TYPE,
};
use strided_copy::Scalar;
use strided_core::Result;
use strided_cuda::Ordering;
use strided_runtime::transfer::{Conversion, Settings};

use crate::js::count;
use crate::numbers::Numbers;

/// From a DLPack type code, its bits, and whether its bytes are swapped.
pub fn read_scalar(cells: &[Cell<f64>]) -> Result<Scalar> {
    Scalar::from_dlpack(cells[0].get() as u8, cells[1].get() as u8, cells[2].get() == 1.0)
}

pub fn read_settings(numbers: &mut Numbers, ordering: Ordering) -> Result<Settings> {
    let slots = numbers.next_list(LISTS)?;
    let at = |slot: usize| slots[slot].get();
    let mut list = |length: f64| numbers.next_list(count(length)?);

    let mut settings = Settings::plain(ordering);
    settings.blocking = (at(BLOCKING) >= 0.0).then_some(at(BLOCKING) == 1.0);
    if at(PARTS) >= 0.0 {
        let parts = list(2.0 * at(PARTS))?.chunks_exact(2);
        let parts = parts.map(|part| Ok((count(part[0].get())?, count(part[1].get())?)));
        settings.parts = Some(parts.collect::<Result<_>>()?);
    }
    if at(CONVERTS) == 1.0 {
        settings.conversion = Some(Conversion {
            dst: read_scalar(&slots[DST_TYPE..])?.rounding(at(ROUNDS) == 1.0),
            src: read_scalar(&slots[SRC_TYPE..])?,
            axis: count(at(AXIS))?,
            scale: list(at(SCALES))?.iter().map(Cell::get).collect(),
            bias: list(at(BIASES))?.iter().map(Cell::get).collect(),
        });
    }
    Ok(settings)
}
