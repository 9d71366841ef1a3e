//! A dense run of bytes, and how far ahead of one to fetch.

/// `size` bytes to copy, between two addresses.
#[derive(Clone, Copy)]
pub struct Run {
    pub dst: usize,
    pub src: usize,
    pub size: usize,
}

impl Run {
    /// A longer run does better as a copy of its own.
    pub const LONGEST: usize = 8 << 20;

    /// How many bytes ahead memory is asked for.
    pub(crate) const AHEAD: usize = 2048;

    /// How many runs of `size` bytes ahead that is. Of short runs, only so many can be in flight.
    #[inline]
    pub(crate) fn lead(size: usize) -> usize {
        if size >= Self::AHEAD {
            1
        } else {
            (Self::AHEAD as u32).div_ceil(size as u32).min(16) as usize
        }
    }
}
