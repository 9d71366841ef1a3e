//! Copies that stay off the host: within a device, and from one to another.

use strided_copy::plan::{Kind, Plan};
use strided_core::Result;

use super::lane::{Lane, Scratch};
use super::wire::{Like, Wire};
use crate::driver::call;
use crate::{Device, kernel};

/// Queues one memcpy or one kernel.
///
/// # Safety
/// The plan is in bounds, its sides do not overlap, and the lane's device can reach both.
pub unsafe fn rearrange(lane: &Lane, plan: &Plan) -> Result<()> {
    let _entered = lane.context.enter()?;
    let (dst, src, stream) = (plan.dst() as u64, plan.src() as u64, lane.stream.raw());
    // SAFETY: the caller's promise.
    unsafe {
        match plan.kind() {
            Kind::Memcpy => call!(cuMemcpyDtoDAsync_v2(dst, src, plan.itemsize(), stream)),
            _ => kernel::launch(lane.device, stream, plan),
        }
    }
}

/// # Safety
/// The plan is in bounds, and the lane's device can reach both sides.
pub unsafe fn copy(lane: &Lane, plan: &Plan) -> Result<()> {
    if plan.is_identity() {
        return Ok(());
    }
    // SAFETY: the caller's promise, and the scratch memory overlaps neither side.
    unsafe {
        if !plan.overlaps() {
            return rearrange(lane, plan);
        }
        let scratch = lane.scratch(plan.staging_size())?;
        plan.staged(scratch.address()).iter().try_for_each(|half| rearrange(lane, half))
    }
}

/// Packs on `peer`, moves the dense bytes, and unpacks on the lane's device. The driver's peer copy
/// works whether or not the two devices can address each other.
///
/// # Safety
/// The plan is in bounds, from `peer` to the lane's device, whose context is current.
pub unsafe fn copy_from_peer(lane: &Lane, plan: &Plan, peer: &'static Device) -> Result<()> {
    let wire = Wire::new(plan, if is_dense(plan) { Like::Destination } else { Like::Source });
    let (size, far) = (wire.size(), Lane::legacy(peer)?);
    let packed = (!wire.is_source_dense()).then(|| far.scratch(size)).transpose()?;
    let landed = (!wire.is_destination_dense()).then(|| lane.scratch(size)).transpose()?;
    let from = packed.as_ref().map_or(wire.source(), Scratch::address);
    let to = landed.as_ref().map_or(wire.destination(), Scratch::address);
    let (here, there, stream) = (lane.context.raw(), far.context.raw(), lane.stream.raw());
    // SAFETY: the caller's promise, and each scratch block holds the wire.
    let transfer = || unsafe {
        if packed.is_some() {
            far.stream.wait(&lane.stream)?;
            rearrange(&far, &wire.pack(from).plan())?;
            lane.stream.wait(&far.stream)?;
        }
        call!(cuMemcpyPeerAsync(to as u64, here, from as u64, there, size, stream))?;
        if packed.is_some() {
            // The packed bytes are freed on the far lane.
            far.stream.wait(&lane.stream)?;
        }
        landed.as_ref().map_or(Ok(()), |_| rearrange(lane, &wire.unpack(to).plan()))
    };
    transfer().inspect_err(|_| [lane, &far].into_iter().for_each(Lane::settle))
}

/// Whether the destination can take the wire as it is, which leaves at most one kernel to run.
fn is_dense(plan: &Plan) -> bool {
    Wire::new(plan, Like::Destination).is_destination_dense()
}
