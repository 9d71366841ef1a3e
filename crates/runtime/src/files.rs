//! Moves a dense array in host memory to or from a place in a file.

use std::fs::File;
use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::sync::Mutex;

use strided_core::{Result, Space, bail};

use crate::{Job, Region};

/// Reads `array` from `position`, or writes it there.
pub struct FileTransfer {
    pub array: Region,
    pub file: Box<dyn Deref<Target = File> + Send>,
    pub position: u64,
    pub is_write: bool,
}

impl Job for FileTransfer {
    fn run(&mut self) -> Result<()> {
        let transfer = if self.is_write { write } else { read };
        transfer(&self.file, self.position, &self.array)
    }
}

/// The threads share a read in whole huge pages, so that two do not wait for one.
const BLOCK: usize = 2 << 20;

fn size_of(region: &Region) -> Result<usize> {
    if region.space != Space::Host || !region.is_contiguous() {
        bail!(Layout, "only dense host memory goes straight to or from a file");
    }
    Ok(region.dense_size())
}

/// Calls `step` with the bytes done so far, until it has done `size`.
fn in_steps(size: usize, mut step: impl FnMut(usize) -> io::Result<usize>) -> Result<()> {
    let mut done = 0;
    while done < size {
        match step(done) {
            Ok(0) => bail!(Io, "the file ends too soon"),
            Ok(count) => done += count,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => bail!(Io, "{error}"),
        }
    }
    Ok(())
}

/// Fills `dst` from `position`, on several threads if it is large.
fn read(file: &File, position: u64, dst: &Region) -> Result<()> {
    #[cfg(unix)]
    let read_at = std::os::unix::fs::FileExt::read_at;
    #[cfg(windows)]
    let read_at = std::os::windows::fs::FileExt::seek_read;
    if let Some(allocation) = &dst.allocation {
        allocation.check_writable()?;
    }
    let (size, outcome) = (size_of(dst)?, Mutex::new(Ok(())));
    strided_copy::share_out(size.div_ceil(BLOCK), size, |blocks| {
        let (start, end) = (blocks.start * BLOCK, size.min(blocks.end * BLOCK));
        let read = in_steps(end - start, |done| {
            let at = start + done;
            // SAFETY: the bytes lie within the region, and only the system touches them through this.
            let bytes =
                unsafe { std::slice::from_raw_parts_mut((dst.address + at) as *mut u8, end - at) };
            read_at(file, bytes, position + at as u64)
        });
        if let (Err(_), Ok(mut outcome)) = (&read, outcome.lock()) {
            *outcome = read;
        }
    });
    outcome.into_inner().expect("nothing panics with the lock held")
}

/// Writes `src` at `position`.
fn write(file: &File, position: u64, src: &Region) -> Result<()> {
    #[cfg(unix)]
    let write_at = std::os::unix::fs::FileExt::write_at;
    #[cfg(windows)]
    let write_at = std::os::windows::fs::FileExt::seek_write;
    let size = size_of(src)?;
    in_steps(size, |done| {
        // SAFETY: the bytes lie within the region, and only the system touches them through this.
        let bytes =
            unsafe { std::slice::from_raw_parts((src.address + done) as *const u8, size - done) };
        write_at(file, bytes, position + done as u64)
    })
}
