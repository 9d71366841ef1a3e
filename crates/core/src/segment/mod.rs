//! Segments of shared memory, and how long their names last.

mod in_transit;
mod mapped;
mod name;
#[cfg(unix)]
mod posix;
mod trailer;
#[cfg(windows)]
mod windows;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use self::mapped::{Mapped, Mapping};
use self::name::TRACKER;
use self::trailer::Trailer;
use crate::{Result, bail};

/// What backs an allocation in shared memory. Its name outlasts it while a descriptor is on its way.
pub struct Segment {
    /// `None` only while it is dropped.
    mapped: Option<Mapped>,
    is_own: bool,
    /// The place of its last descriptor among all of this process; 0 if none is to be waited for.
    turn: AtomicU64,
}

impl Segment {
    /// Makes a segment of `size` zero bytes, which are all reserved at once.
    pub(crate) fn create(size: usize) -> Result<Self> {
        let length = Trailer::length_for(size);
        let again = |_| {
            in_transit::remove_done(Instant::now());
            Mapping::create(size, length)
        };
        let (name, mapping) = Mapping::create(size, length).or_else(again)?;
        // SAFETY: the mapping has that length.
        unsafe { Trailer::at(mapping.address(), length) }.expect("it has room").initialize(size);
        Ok(Self { mapped: Some(Mapped { name, mapping, length }), is_own: true, turn: 0.into() })
    }

    /// Maps all of a segment that any program made, and gives the size of its data.
    pub(crate) fn open(name: &str) -> Result<(Self, usize)> {
        let name = name::checked(name)?;
        let (mapping, length) = Mapping::open(name)?;
        let mapped = Mapped { name: name.into(), mapping, length };
        let size = mapped.trailer().map_or(length, |(trailer, size)| {
            trailer.count_opening();
            size
        });
        Ok((Self { mapped: Some(mapped), is_own: false, turn: 0.into() }, size))
    }

    fn mapped(&self) -> &Mapped {
        self.mapped.as_ref().expect("it is not being dropped")
    }

    pub(crate) fn address(&self) -> usize {
        self.mapped().mapping.address()
    }

    /// Gives the name, and counts a descriptor that is yet to be opened.
    pub fn describe(&self) -> Result<&str> {
        static LAST_TURN: AtomicU64 = AtomicU64::new(0);
        let mapped = self.mapped();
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
