//! Host memory that other processes of the same user can open by name.

mod in_transit;
#[cfg(unix)]
mod posix;
mod trailer;
#[cfg(windows)]
mod windows;

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

#[cfg(unix)]
use self::posix::Mapping;
use self::trailer::Trailer;
#[cfg(windows)]
use self::windows::Mapping;
use crate::{Allocation, Backing, Result, Space, bail};

/// Starts the name of every segment that Strided makes.
const PREFIX: &str = "strided-";
/// The hexadecimal digits that follow. macOS allows 30 characters in all.
const DIGITS: usize = 16;

const LONGEST_NAME: usize = 255;

const TRACKER: &str = "Python's resource tracker removed it when a process that had opened it \
                       exited; there, open it with track=False, or call resource_tracker.unregister";

/// A mapped segment. The name of one that this process made ends with it.
struct Mapped {
    name: String,
    mapping: Mapping,
    length: usize,
}

impl Mapped {
    /// The trailer and the size of the data, unless another program made the segment.
    fn trailer(&self) -> Option<(&Trailer, usize)> {
        // SAFETY: the mapping has that length, and lasts as long as `self`.
        let trailer = unsafe { Trailer::at(self.mapping.address(), self.length) }?;
        Some((trailer, trailer.size_within(self.length).filter(|_| is_strideds(&self.name))?))
    }

    /// Whether a descriptor has yet to be opened. Other programs do not report, so they count as one.
    fn is_awaited(&self) -> bool {
        match self.trailer().map_or(0, |(trailer, _)| trailer.unopened()) {
            0 => false,
            1 => !self.mapping.was_opened_by_another_program(),
            _ => true,
        }
    }
}

/// What backs an allocation in shared memory. Its name outlasts it while a descriptor is on its way.
pub struct Segment {
    /// `None` only while it is dropped.
    mapped: Option<Mapped>,
    is_own: bool,
    /// The place of its last descriptor among all of this process; 0 if none is to be waited for.
    turn: AtomicU64,
}

impl Segment {
    /// Gives the name, and counts a descriptor that is yet to be opened.
    pub fn describe(&self) -> Result<&str> {
        static LAST_TURN: AtomicU64 = AtomicU64::new(0);
        let mapped = self.mapped.as_ref().expect("it is not being dropped");
        if mapped.mapping.has_lost_its_name() {
            bail!(
                Closed,
                "the shared memory segment {:?} has lost its name: {TRACKER}",
                mapped.name
            );
        }
        mapped.trailer().into_iter().for_each(|(trailer, _)| trailer.count_descriptor());
        self.turn.store(LAST_TURN.fetch_add(1, Relaxed) + 1, Relaxed);
        Ok(&mapped.name)
    }

    /// Lets the name end with the segment, as the program has closed it.
    pub fn withdraw_descriptors(&self) {
        self.turn.store(0, Relaxed);
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        let turn = *self.turn.get_mut();
        if let Some(mapped) = self.mapped.take()
            && self.is_own
            && turn != 0
            && mapped.is_awaited()
        {
            in_transit::keep(turn, mapped);
        }
    }
}

fn new_name() -> String {
    format!("{PREFIX}{:0DIGITS$x}", RandomState::new().hash_one(std::process::id()))
}

fn is_strideds(name: &str) -> bool {
    let digits = name.strip_prefix(PREFIX).unwrap_or_default();
    digits.len() == DIGITS && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn allocation_of(mapped: Mapped, size: usize, is_own: bool) -> Arc<Allocation> {
    let address = mapped.mapping.address();
    let backing = Backing::Shared(Segment { mapped: Some(mapped), is_own, turn: 0.into() });
    // SAFETY: the mapping holds `size` writable bytes.
    unsafe { Allocation::new(address, size, false, Some(Space::Host), backing) }
}

/// Makes a segment of `size` zero bytes, which are all reserved at once.
pub fn allocate(size: usize) -> Result<Arc<Allocation>> {
    let length = Trailer::length_for(size);
    let again = |_| {
        in_transit::remove_done(Instant::now());
        Mapping::create(size, length)
    };
    let (name, mapping) = Mapping::create(size, length).or_else(again)?;
    // SAFETY: the mapping has that length.
    unsafe { Trailer::at(mapping.address(), length) }.expect("it has room").initialize(size);
    Ok(allocation_of(Mapped { name, mapping, length }, size, true))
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
    let (mapping, length) = Mapping::open(name)?;
    let mapped = Mapped { name: name.into(), mapping, length };
    let size = mapped.trailer().map_or(length, |(trailer, size)| {
        trailer.count_opening();
        size
    });
    Ok(allocation_of(mapped, size, false))
}

fn gone<T>(name: &str) -> Result<T> {
    bail!(
        Closed,
        "there is no shared memory segment {name:?}, as its exporter has closed it or ended; or \
         else {TRACKER}"
    )
}
