//! The last bytes of a segment that Strided made, through which its openers report to its exporter.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

/// The unit to which the system rounds a segment's length, so that an opener finds the same end.
const UNIT: usize = match cfg!(target_os = "linux") {
    true => 8,
    false => 1 << 14,
};

/// "STRD"
const MAGIC: u32 = 0x4452_5453;

/// Its form is frozen, as two processes may run any two versions.
#[repr(C)]
pub struct Trailer {
    size: AtomicU64,
    /// The descriptors that have been given out, less the times that the segment has been opened.
    unopened: AtomicU32,
    magic: AtomicU32,
}

impl Trailer {
    /// The length of a segment for `size` bytes of data.
    pub fn length_for(size: usize) -> usize {
        (size + size_of::<Self>()).next_multiple_of(UNIT)
    }

    /// The place of the trailer; `None` if a segment of this length has none.
    ///
    /// # Safety
    /// `length` bytes are mapped at `address` for as long as the result is used.
    pub unsafe fn at<'a>(address: usize, length: usize) -> Option<&'a Self> {
        let start = length.checked_sub(size_of::<Self>()).filter(|_| length.is_multiple_of(8))?;
        // SAFETY: the caller's promise. A mapping is aligned, and any bits are valid.
        Some(unsafe { &*((address + start) as *const Self) })
    }

    pub fn initialize(&self, size: usize) {
        self.size.store(size as u64, Relaxed);
        self.magic.store(MAGIC, Relaxed);
    }

    /// The bytes of data, if this is really the trailer of a segment of that length.
    pub fn size_within(&self, length: usize) -> Option<usize> {
        let size = self.size.load(Relaxed) as usize;
        (self.magic.load(Relaxed) == MAGIC && size <= length - size_of::<Self>()).then_some(size)
    }

    pub fn unopened(&self) -> u32 {
        self.unopened.load(Relaxed)
    }

    pub fn count_descriptor(&self) {
        let _ = self.unopened.fetch_update(Relaxed, Relaxed, |count| count.checked_add(1));
    }

    pub fn count_opening(&self) {
        let _ = self.unopened.fetch_update(Relaxed, Relaxed, |count| count.checked_sub(1));
    }
}
