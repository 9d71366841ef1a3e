//! Copies between the host and a device.
//!
//! The wire takes the host's axis order. So the CPU only ever closes gaps, pinned memory without
//! gaps needs no CPU at all, and the GPU does the transposing and broadcasting of an upload.

use std::ffi::c_void;

use strided_copy::plan::Plan;
use strided_core::Result;

use super::lane::{Lane, Scratch};
use super::on_device;
use super::staging::{self, Lease};
use super::wire::{Like, Wire};
use crate::Event;
use crate::driver::call;

/// The most device memory that a transfer of pinned memory borrows for rearranging.
const LARGEST_SCRATCH: usize = 64 << 20;

/// How a transfer is cut up: the size of a piece, and where on the device it is rearranged.
fn route<'a>(
    lane: &'a Lane,
    wire: &Wire,
    staged: bool,
    dense_on_device: bool,
) -> Result<(usize, Option<Scratch<'a>>)> {
    let limit = match (staged, dense_on_device) {
        (true, _) => staging::LARGEST,
        (false, false) => LARGEST_SCRATCH,
        (false, true) => usize::MAX,
    };
    let scratch = (!dense_on_device).then(|| lane.scratch(wire.size().min(limit))).transpose()?;
    Ok((limit, scratch))
}

/// # Safety
/// The plan is in bounds, from host memory to memory of the lane's device, whose context is current.
/// A `pinned` source outlives the lane's work.
pub unsafe fn upload(lane: &Lane, plan: &Plan, pinned: bool) -> Result<()> {
    let wire = Wire::new(plan, Like::Source);
    let staged = !pinned || !wire.is_source_dense();
    if pinned && staged {
        // The CPU is about to read what the lane is still waiting for.
        lane.stream.synchronize()?;
    }
    // SAFETY: the caller's promise; no stream writes a staged source.
    if staged && unsafe { try_memset(lane, plan) }? {
        return Ok(());
    }
    let (limit, scratch) = route(lane, &wire, staged, wire.is_destination_dense())?;
    let scratch = scratch.as_ref().map(Scratch::address);
    wire.split(limit, &mut |piece| {
        let size = piece.size();
        let lease = staged.then(|| Lease::new(lane, size)).transpose()?;
        let from = lease.as_ref().map_or(piece.source(), |lease| lease.address);
        let to = scratch.unwrap_or(piece.destination());
        // SAFETY: the caller's promise, and the lease and the scratch memory each hold a piece.
        unsafe {
            if staged {
                piece.pack(from).run_on_host()?;
            }
            call!(cuMemcpyHtoDAsync_v2(to as u64, from as *const c_void, size, lane.stream.raw()))?;
            drop(lease);
            scratch.map_or(Ok(()), |_| on_device::rearrange(lane, &piece.unpack(to).plan()))
        }
    })
}

/// Does a gapless fill whose pattern repeats within 4 bytes, which then needs no transfer.
///
/// # Safety
/// As for [`upload`], and the CPU may read the source now.
unsafe fn try_memset(lane: &Lane, plan: &Plan) -> Result<bool> {
    let itemsize = plan.itemsize();
    if !matches!(plan.axes(), [axis] if axis.src == 0 && axis.dst as usize == itemsize) {
        return Ok(false);
    }
    // SAFETY: the source is one item of host memory.
    let item = unsafe { std::slice::from_raw_parts(plan.src() as *const u8, itemsize) };
    let fits = |&period: &usize| {
        (itemsize | plan.dst()).is_multiple_of(period)
            && item[period..] == item[..itemsize - period]
    };
    let Some(period) = [1, 2, 4].into_iter().find(fits) else { return Ok(false) };
    let word = u32::from_le_bytes(std::array::from_fn(|byte| item[byte % period]));
    let (to, count, stream) = (plan.dst() as u64, plan.bytes() / period, lane.stream.raw());
    // SAFETY: the destination is `count` aligned words.
    unsafe {
        match period {
            1 => call!(cuMemsetD8Async(to, word as u8, count, stream)),
            2 => call!(cuMemsetD16Async(to, word as u16, count, stream)),
            _ => call!(cuMemsetD32Async(to, word, count, stream)),
        }
    }?;
    Ok(true)
}

/// A piece on its way into a staging buffer.
struct Arrival<'a> {
    piece: Wire,
    lease: Lease<'a>,
    landed: Event,
}

impl Arrival<'_> {
    /// # Safety
    /// The piece's destination is host memory, in bounds.
    unsafe fn deliver(self) -> Result<()> {
        self.landed.synchronize()?;
        // SAFETY: the caller's promise. The lane has waited for whatever used the destination.
        unsafe { self.piece.unpack(self.lease.address).run_on_host() }?;
        self.lease.finish();
        Ok(())
    }
}

/// # Safety
/// The plan is in bounds, to host memory from memory of the lane's device, whose context is current.
/// A `pinned` destination outlives the lane's work.
pub unsafe fn download(lane: &Lane, plan: &Plan, pinned: bool) -> Result<()> {
    let wire = Wire::new(plan, Like::Destination);
    let staged = !pinned || !wire.is_destination_dense();
    let (limit, scratch) = route(lane, &wire, staged, wire.is_source_dense())?;
    let scratch = scratch.as_ref().map(Scratch::address);
    // The CPU delivers each piece while the next one crosses the bus.
    let mut previous = None;
    wire.split(limit, &mut |piece| {
        let size = piece.size();
        let lease = staged.then(|| Lease::new(lane, size)).transpose()?;
        let to = lease.as_ref().map_or(piece.destination(), |lease| lease.address);
        let from = scratch.unwrap_or(piece.source());
        // SAFETY: the caller's promise, and the lease and the scratch memory each hold a piece.
        unsafe {
            if scratch.is_some() {
                on_device::rearrange(lane, &piece.pack(from).plan())?;
            }
            call!(cuMemcpyDtoHAsync_v2(to as *mut c_void, from as u64, size, lane.stream.raw()))?;
            let Some(lease) = lease else { return Ok(()) };
            let arrival = Arrival { piece, lease, landed: Event::mark(&lane.stream)? };
            previous.replace(arrival).map_or(Ok(()), |arrival| arrival.deliver())
        }
    })?;
    // SAFETY: the caller's promise.
    previous.map_or(Ok(()), |arrival| unsafe { arrival.deliver() })
}
