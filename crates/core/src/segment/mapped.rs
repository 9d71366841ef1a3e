//! A segment as this process has mapped it, on any system.

use super::name::is_strideds;
#[cfg(unix)]
pub use super::posix::Mapping;
use super::trailer::Trailer;
#[cfg(windows)]
pub use super::windows::Mapping;

/// A mapped segment. The name of one that this process made ends with it.
pub struct Mapped {
    pub name: String,
    pub mapping: Mapping,
    pub length: usize,
}

impl Mapped {
    /// The trailer and the size of the data, unless another program made the segment.
    pub fn trailer(&self) -> Option<(&Trailer, usize)> {
        // SAFETY: the mapping has that length, and lasts as long as `self`.
        let trailer = unsafe { Trailer::at(self.mapping.address(), self.length) }?;
        Some((trailer, trailer.size_within(self.length).filter(|_| is_strideds(&self.name))?))
    }

    /// Whether a descriptor has yet to be opened. Other programs do not report, so they count as one.
    pub fn is_awaited(&self) -> bool {
        match self.trailer().map_or(0, |(trailer, _)| trailer.unopened()) {
            0 => false,
            1 => !self.mapping.was_opened_by_another_program(),
            _ => true,
        }
    }
}
