//! Reads a job that copies the rows that indices pick.

use strided_core::Result;
use strided_runtime::take::Take;

use crate::copy_settings::read_scalar;
use crate::reader::Reader;
use crate::stream::StreamArgument;

/// The destination, the source and the indices; the axis; whether the destination is new; the
/// indices' type; the settings.
pub fn read(reader: &mut Reader, stream: Option<StreamArgument>) -> Result<Take> {
    let (dst, src, indices) = (reader.operand()?, reader.operand()?, reader.operand()?);
    let (axis, is_new) = (reader.numbers.next_count()?, reader.numbers.next_count()? == 1);
    let index_type = read_scalar(reader.numbers.next_list(3)?)?;
    let settings = reader.settings(reader.ordering(stream)?)?;
    Ok(Take { dst, src, axis, indices, index_type, settings, is_new })
}
