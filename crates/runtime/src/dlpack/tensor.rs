//! What is exported.

use strided_core::dlpack::DLDataType;
use strided_core::{Result, Space};
use strided_cuda::Ordering;

use crate::region::Region;
use crate::transfer::duplicate;

/// A region of an allocation, with what DLPack says of it.
pub struct Tensor {
    pub region: Region,
    /// `None` if DLPack has no such type.
    pub dtype: Option<DLDataType>,
    pub readonly: bool,
    /// Whether the region is a copy of memory that could not be held. It is shown as read-only.
    pub is_stand_in: bool,
}

impl Tensor {
    /// Borrowed memory is copied.
    pub fn new(region: Region, dtype: Option<DLDataType>, readonly: bool) -> Result<Self> {
        if region.allocation.is_some() {
            return Ok(Self { region, dtype, readonly, is_stand_in: false });
        }
        let region = duplicate(&region, Space::Host, &Ordering::Own)?;
        Ok(Self { region, dtype, readonly, is_stand_in: true })
    }
}
