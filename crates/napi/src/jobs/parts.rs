//! Reads a job that copies sources into boxes of one destination.

use strided_core::Result;
use strided_cuda::Ordering;
use strided_runtime::Region;
use strided_runtime::batch::Batch;

use crate::handles::Handle;
use crate::js::integer;
use crate::operand;
use crate::reader::Reader;
use crate::stream::StreamArgument;

/// The destination; a count of settings; the settings; the axis; a count of series; the series.
pub fn read(reader: &mut Reader, stream: Option<StreamArgument>) -> Result<Batch> {
    let dst = reader.operand()?;
    let mut ranges = vec![(0, 0); dst.geometry().shape.len()];
    let settings = (0..reader.numbers.next_count()?).map(|_| reader.settings(Ordering::Own));
    let mut batch = Batch::new(dst, settings.collect::<Result<_>>()?)?;
    let axis = reader.numbers.next_count()?;
    for _ in 0..reader.numbers.next_count()? {
        series(reader, &mut batch, &mut ranges, axis)?;
    }
    batch.order(&reader.ordering(stream)?);
    Ok(batch)
}

/// The first source; a start and an extent for each axis of the destination; the index of the
/// settings; a count of sources; and the handle and offset of each but the first.
fn series(
    reader: &mut Reader,
    batch: &mut Batch,
    ranges: &mut [(usize, usize)],
    axis: usize,
) -> Result<()> {
    let (state, lifetime, mut src) = (reader.state, reader.lifetime, Region::default());
    let layout = reader.read_operand(&mut src)?;
    for range in &mut *ranges {
        *range = (reader.numbers.next_count()?, reader.numbers.next_count()?);
    }
    let settings = reader.numbers.next_count()?;
    let first = batch.add(&mut src, ranges, settings, axis)?;
    for later in 1..reader.numbers.next_count()? {
        let place = reader.numbers.next_list(2)?;
        let (handle, offset) = (Handle(place[0].get()), integer(place[1].get())?);
        let memory = operand::memory_of(state, handle, || reader.next_array(), lifetime)?;
        ranges[axis].0 += ranges[axis].1;
        let left = match &first {
            Some(first) => batch.add_run(first, later, memory, offset),
            None => Some(memory),
        };
        if let Some(memory) = left {
            operand::set_region(&mut src, state, layout, handle, memory, offset)?;
            reader.on_device |= src.space().is_device_accessible();
            batch.add(&mut src, ranges, settings, axis)?;
        }
    }
    Ok(())
}
