//! Reads a job that copies one array.

use strided_core::Result;
use strided_runtime::transfer::Transfer;

use crate::reader::Reader;
use crate::stream::StreamArgument;

/// The destination, the source and the settings.
pub fn read(reader: &mut Reader, stream: Option<StreamArgument>) -> Result<Transfer> {
    let (dst, src) = (reader.operand()?, reader.operand()?);
    Transfer::new(dst, src, reader.settings(reader.ordering(stream)?)?)
}
