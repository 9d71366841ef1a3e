//! Reads the jobs of `@strided/image`.

use strided_core::Result;
use strided_cuda::Ordering;
use strided_runtime::picture::{Decode, Piece, Resize, Table};

use crate::js::integer;
use crate::reader::Reader;

/// The starts and the weights.
fn table(reader: &mut Reader) -> Result<Table> {
    Table::new(&reader.operand()?, reader.operand()?)
}

/// The destination; the settings; a count of pictures; the pictures; a count of pieces. Each piece
/// has its picture's number, its start and shape, whether it is transposed, whether it goes down
/// first, and whether it has tables. Those of its rows and its columns follow.
pub fn read_resize(reader: &mut Reader) -> Result<Resize> {
    let dst = reader.operand()?;
    let settings = reader.settings(Ordering::Own)?;
    let pictures = (0..reader.numbers.next_count()?).map(|_| reader.operand());
    let mut resize = Resize::new(dst, pictures.collect::<Result<_>>()?, settings)?;
    for _ in 0..reader.numbers.next_count()? {
        let mut place = [0; 8];
        for number in &mut place {
            *number = reader.numbers.next_count()?;
        }
        let [picture, slot, top, left, height, width, is_transposed, is_down_first] = place;
        let [is_transposed, is_down_first] = [is_transposed == 1, is_down_first == 1];
        let tables = match reader.numbers.next_count()? {
            0 => None,
            _ => Some([table(reader)?, table(reader)?]),
        };
        let (start, shape) = ([slot, top, left], [height, width]);
        resize.add(Piece { picture, start, shape, is_transposed, is_down_first, tables })?;
    }
    Ok(resize)
}

/// The destination; the Y, U and V planes; the terms of the matrix.
pub fn read_yuv(reader: &mut Reader) -> Result<Decode> {
    let dst = reader.operand()?;
    let planes = [reader.operand()?, reader.operand()?, reader.operand()?];
    let mut terms = [0; 7];
    for term in &mut terms {
        *term = integer(reader.numbers.next_list(1)?[0].get())? as i16;
    }
    Decode::new(dst, planes, terms)
}
