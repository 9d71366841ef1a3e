//! The operands of a copy.

use std::sync::Arc;

use strided_copy::Job;
use strided_core::{Allocation, Result, Space};

use crate::space_of;

/// One side of a copy.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    /// `None` is plain host memory that is valid only during the call.
    pub allocation: Option<&'a Arc<Allocation>>,
    /// The address of element zero.
    pub address: usize,
    /// In bytes.
    pub strides: &'a [isize],
}

impl Side<'_> {
    pub(crate) fn space(&self) -> Result<Space> {
        self.allocation.map_or(Ok(Space::Host), |allocation| space_of(allocation))
    }
}

/// The allocations of the sides that have one.
pub fn operands<'a>(sides: [Side<'a>; 2]) -> impl Iterator<Item = &'a Allocation> {
    sides.into_iter().filter_map(|side| side.allocation.map(Arc::as_ref))
}

pub fn job<'a>(shape: &'a [usize], dst: &Side<'a>, src: &Side<'a>) -> Job<'a> {
    Job {
        shape,
        dst: dst.address as *mut u8,
        dst_strides: dst.strides,
        src: src.address as *const u8,
        src_strides: src.strides,
    }
}
