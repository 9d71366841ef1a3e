//! What an allocation's bytes are, and so how they are given back.

use strided_boundary::weight::DESCRIPTOR;

use crate::block::Block;
use crate::segment::Segment;
use crate::tensor::Managed;
use crate::written::Written;

/// Memory from a GPU driver. Dropping it frees nothing, since a pool may have taken it back already.
pub trait DriverMemory: Send + Sync {
    /// No stream can still touch the memory.
    fn free(self: Box<Self>);
}

/// What backs an allocation. A new kind of memory is a new case.
pub enum Backing {
    /// There are no bytes, or a user has promised to keep them valid.
    Nothing,
    /// Strided's own host memory.
    Host(Block),
    /// Strided's own device, pinned or managed memory.
    Driver(Box<dyn DriverMemory>),
    /// A mapped file.
    File(memmap2::MmapRaw, Option<Written>),
    /// Memory that other processes can open by name.
    Shared(Segment),
    /// Another library's tensor, which its deleter gives back.
    Tensor(Managed),
    /// The bytes of an `ArrayBuffer`, which stay while this value lives.
    JavaScript(Box<dyn Send + Sync>),
    /// Memory that stays valid while this value lives, such as a reference to a JavaScript object.
    Object(Box<dyn Send + Sync>),
}

impl Backing {
    /// What it costs to keep `size` bytes of this kind, where that is not simply `size`.
    #[inline]
    pub(crate) fn weight(&self, size: usize) -> Option<usize> {
        match self {
            // The system drops a file's pages when it needs the room.
            Self::File(..) => Some(DESCRIPTOR),
            Self::Shared(_) => Some(size.max(DESCRIPTOR)),
            // V8 counts these itself, and each export of one buffer is an allocation.
            Self::JavaScript(_) => Some(0),
            _ => None,
        }
    }

    /// Gives the memory back. That may run any code, so no lock may be held across it.
    pub(crate) fn free(self) {
        match self {
            Self::Nothing => {}
            Self::Host(block) => drop(block),
            Self::Driver(memory) => memory.free(),
            Self::File(mapping, written) => drop((mapping, written)),
            Self::Shared(segment) => drop(segment),
            Self::Tensor(managed) => drop(managed),
            Self::JavaScript(object) | Self::Object(object) => drop(object),
        }
    }
}
