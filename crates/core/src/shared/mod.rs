//! Host memory that other processes of the same user can open by name.

#[cfg(unix)]
mod posix;
#[cfg(windows)]
mod windows;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

#[cfg(unix)]
use self::posix::Mapping;
#[cfg(windows)]
use self::windows::Mapping;
use crate::{Allocation, Backing, Result, Space, bail};

/// Starts the name of every segment that Strided makes.
const PREFIX: &str = "strided-";
/// The hexadecimal digits that follow. macOS allows 30 characters in all.
const DIGITS: usize = 16;

const LONGEST_NAME: usize = 255;

/// A mapped segment. The name of one that this process made ends with it.
pub struct Segment {
    name: String,
    _mapping: Mapping,
}

impl Segment {
    pub fn name(&self) -> &str {
        &self.name
    }
}

fn new_name() -> String {
    format!("{PREFIX}{:0DIGITS$x}", RandomState::new().hash_one(std::process::id()))
}

fn allocation_of(name: String, mapping: Mapping, size: usize) -> Arc<Allocation> {
    let address = mapping.address();
    let backing = Backing::Shared(Segment { name, _mapping: mapping });
    // SAFETY: the mapping holds `size` writable bytes.
    unsafe { Allocation::new(address, size, false, Some(Space::Host), backing) }
}

/// Makes a segment of `size` zero bytes, which are all reserved at once.
pub fn allocate(size: usize) -> Result<Arc<Allocation>> {
    // No system maps an empty one.
    let (name, mapping) = Mapping::create(size.max(1))?;
    Ok(allocation_of(name, mapping, size))
}

/// Maps all of a segment that any program made. A leading slash is not part of its name.
pub fn open(name: &str) -> Result<Arc<Allocation>> {
    let name = name.strip_prefix('/').unwrap_or(name);
    if matches!(name, "" | "." | "..")
        || name.len() > LONGEST_NAME
        || name.contains(['/', '\\', '\0'])
    {
        let start: String = name.chars().take(80).collect();
        bail!(Argument, "{start:?} is not the name of a shared memory segment");
    }
    let (mapping, size) = Mapping::open(name)?;
    Ok(allocation_of(name.into(), mapping, size))
}

fn gone<T>(name: &str) -> Result<T> {
    bail!(
        Closed,
        "there is no shared memory segment {name:?}; its exporter must hold it until it has been opened"
    )
}
