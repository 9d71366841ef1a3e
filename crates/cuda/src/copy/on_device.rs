//! Copies that stay off the host: within a device, and from one to another.

use strided_copy::plan::{Kind, Plan};
use strided_core::Result;

use super::packed::{AxisOrder, PackedCopy};
use crate::driver::call;
use crate::operation::{Operation, Temporary};
use crate::{Device, kernel};

/// Queues one memcpy or one kernel.
///
/// # Safety
/// The plan is in bounds, its sides do not overlap, and the operation's device can reach both.
pub unsafe fn rearrange(operation: &Operation, plan: &Plan) -> Result<()> {
    if plan.kind() != Kind::Memcpy {
        // SAFETY: the caller's promise.
        return unsafe { kernel::copy(operation, plan) };
    }
    let _entered = operation.context.enter()?;
    let (dst, src, stream) = (plan.dst() as u64, plan.src() as u64, operation.stream.raw());
    // SAFETY: the caller's promise.
    unsafe { call!(cuMemcpyDtoDAsync_v2(dst, src, plan.itemsize(), stream)) }
}

/// # Safety
/// The plan is in bounds, and the operation's device can reach both sides.
pub unsafe fn copy(operation: &Operation, plan: &Plan) -> Result<()> {
    if plan.is_identity() {
        return Ok(());
    }
    // SAFETY: the caller's promise, and the temporary memory overlaps neither side.
    unsafe {
        if !plan.overlaps() {
            return rearrange(operation, plan);
        }
        let temporary = operation.temporary(plan.staging_size())?;
        plan.staged(temporary.address()).iter().try_for_each(|half| rearrange(operation, half))
    }
}

/// Packs on `peer`, moves the dense bytes, and unpacks on the operation's device. The driver's peer copy
/// works whether or not the two devices can address each other.
///
/// # Safety
/// The plan is in bounds, from `peer` to the operation's device, whose context is current.
pub unsafe fn copy_from_peer(
    operation: &Operation,
    plan: &Plan,
    peer: &'static Device,
) -> Result<()> {
    let packing = PackedCopy::new(
        plan,
        if is_dense(plan) { AxisOrder::Destination } else { AxisOrder::Source },
    );
    let (size, far) = (packing.size(), Operation::legacy(peer)?);
    let packed = (!packing.is_source_dense()).then(|| far.temporary(size)).transpose()?;
    let received =
        (!packing.is_destination_dense()).then(|| operation.temporary(size)).transpose()?;
    let from = packed.as_ref().map_or(packing.source(), Temporary::address);
    let to = received.as_ref().map_or(packing.destination(), Temporary::address);
    let (here, there, stream) =
        (operation.context.raw(), far.context.raw(), operation.stream.raw());
    // SAFETY: the caller's promise, and each temporary block holds the packed form.
    let transfer = || unsafe {
        if packed.is_some() {
            far.stream.wait(&operation.stream)?;
            rearrange(&far, &packing.pack(from).plan())?;
            operation.stream.wait(&far.stream)?;
        }
        call!(cuMemcpyPeerAsync(to as u64, here, from as u64, there, size, stream))?;
        if packed.is_some() {
            // The packed bytes are freed on the far operation.
            far.stream.wait(&operation.stream)?;
        }
        received.as_ref().map_or(Ok(()), |_| rearrange(operation, &packing.unpack(to).plan()))
    };
    transfer()
        .inspect_err(|_| [operation, &far].into_iter().for_each(Operation::wait_after_failure))
}

/// Whether the destination can take the packed form as it is, which leaves at most one kernel to run.
fn is_dense(plan: &Plan) -> bool {
    PackedCopy::new(plan, AxisOrder::Destination).is_destination_dense()
}
