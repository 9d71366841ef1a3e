//! Asking the driver where a pointer lives.

use std::ffi::c_void;
use std::ops::Range;

use strided_core::{Allocation, Result, Space};
use sys::CUpointer_attribute::{self as Attribute, *};

use crate::driver::{Status, availability, loaded, sys};

/// Where an allocation lives. The driver is asked at most once; with none, it is host memory.
pub fn space_of(allocation: &Allocation) -> Result<Space> {
    allocation.space_or_locate(|| match (allocation.address(), allocation.size()) {
        (0, _) | (_, 0) => Ok(Space::Host),
        (address, _) => locate(address),
    })
}

fn locate(address: usize) -> Result<Space> {
    const HOST: u64 = sys::CUmemorytype::CU_MEMORYTYPE_HOST as u64;
    let asked = [
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
        CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
        CU_POINTER_ATTRIBUTE_HOST_POINTER,
    ];
    let Some([kind, managed, ordinal, on_host]) = attributes(address, asked)? else {
        return Ok(Space::Host);
    };
    // The ordinal is a signed 32-bit value, and negative where no device applies.
    let id = (ordinal as i32).max(0);
    Ok(match kind {
        _ if managed != 0 => Space::Managed(id),
        0 => Space::Host,
        // Registered memory can have a separate address for devices, which the host cannot read.
        HOST if on_host == 0 || on_host == address as u64 => Space::Pinned,
        _ => Space::Device(id),
    })
}

/// Whether the addresses lie in one block of host memory that the driver has pinned.
pub fn is_page_locked(span: Range<usize>) -> Result<bool> {
    let asked = [CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE];
    let holds =
        |[start, size]: [u64; 2]| start <= span.start as u64 && span.end as u64 <= start + size;
    Ok(locate(span.start)? == Space::Pinned && attributes(span.start, asked)?.is_some_and(holds))
}

/// Gives `None` if the process can hold no CUDA memory. That needs no `cuInit`, which is slow and
/// would stop a forked child from using CUDA.
fn attributes<const N: usize>(
    address: usize,
    mut asked: [Attribute; N],
) -> Result<Option<[u64; N]>> {
    let Ok(api) = loaded() else { return Ok(None) };
    // The header leaves some widths unstated, so each answer gets eight zeroed bytes.
    let mut answers = [0_u64; N];
    let mut slots = answers.each_mut().map(|answer| (&raw mut *answer).cast::<c_void>());
    let (asked, slots) = (asked.as_mut_ptr(), slots.as_mut_ptr());
    // SAFETY: there is one writable slot for each attribute, and the address is not dereferenced.
    match unsafe { (api.cuPointerGetAttributes)(N as u32, asked, slots, address as u64) } {
        Status::SUCCESS => Ok(Some(answers)),
        Status::NOT_INITIALIZED => Ok(None),
        _ if availability().is_err() => Ok(None),
        status => status.check("cuPointerGetAttributes").map(|()| None),
    }
}
