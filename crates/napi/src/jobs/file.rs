//! Reads the jobs of `@strided/files`.

use std::fs::File;
use std::ops::Deref;

use strided_core::{Error, Result};
use strided_runtime::dequantise::Dequantise;
use strided_runtime::files::FileTransfer;

use crate::files::borrow_file;
use crate::operand::Lifetime;
use crate::reader::Reader;

/// The array, the descriptor, the position, and whether the file is written.
pub fn read(reader: &mut Reader) -> Result<FileTransfer> {
    let array = reader.operand()?;
    let borrowed = borrow_file(reader.numbers.next_count()? as i32)?;
    let file: Box<dyn Deref<Target = File> + Send> = match reader.lifetime {
        Lifetime::Call => Box::new(borrowed),
        // A worker that is terminated closes its descriptors, whose numbers are then used again.
        Lifetime::Held => match borrowed.try_clone() {
            Ok(own) => Box::new(Box::new(own)),
            Err(error) => return Err(Error::new(Error::code_of(&error), error.to_string())),
        },
    };
    let position = reader.numbers.next_count()? as u64;
    Ok(FileTransfer { array, file, position, is_write: reader.numbers.next_count()? == 1 })
}

/// The values, the blocks, and the number of their type.
pub fn read_dequantise(reader: &mut Reader) -> Result<Dequantise> {
    Dequantise::new(reader.operand()?, reader.operand()?, reader.numbers.next_count()?)
}
