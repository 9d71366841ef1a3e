//! Decides who changes the type of the elements, so that the narrower type crosses the bus.

use strided_copy::plan::Plan;
use strided_core::host::Block;
use strided_core::{Result, Space};

use super::cast::{Cast, dense_like};
use super::packed::AxisOrder;
use super::route::{Route, Way};
use super::{bus, on_device, plain};
use crate::side::{Side, job, operands};
use crate::{Conversion, Device, Operation, Ordering, wait_on_host};

/// # Safety
/// As for [`super::copy`].
pub unsafe fn convert(
    shape: &[usize],
    dst: Side,
    src: Side,
    conversion: Conversion,
    ordering: Ordering,
    blocking: Option<bool>,
) -> Result<()> {
    if shape.contains(&0) {
        return Ok(());
    }
    let (dst_size, src_size) = (conversion.dst.itemsize(), conversion.src.itemsize());
    let is_for_gpu = match (dst.space()?, src.space()?) {
        (to, from) if to.is_on_gpu() && from.is_on_gpu() => true,
        (Space::Device(_), _) => src_size <= dst_size,
        (_, Space::Device(_)) => dst_size <= src_size,
        _ => false,
    };
    if !is_for_gpu {
        // SAFETY: the caller's promise.
        return unsafe { convert_on_host(shape, dst, src, conversion, ordering, blocking) };
    }
    let job = job(shape, &dst, &src);
    let (plan, _) = Plan::by_element(&job, dst_size, None);
    let spans = [plan.dst_span(), plan.span(plan.src(), src_size, |axis| axis.src)];
    let (route, cast) = (Route::new(dst, src, spans, blocking)?, Cast::new(&job, conversion));
    // SAFETY: the caller's promise; each way gets the spaces that it is for, and the operation orders
    // the work and holds back both releases.
    route.run(&ordering, |operation| unsafe {
        let (by_source, by_destination) = (AxisOrder::Source, AxisOrder::Destination);
        match route.way {
            Way::Within if plan.overlaps_with_sizes(dst_size, src_size) => {
                cast.after_moving(operation, by_source, |plan| {
                    on_device::rearrange(operation, plan)
                })
            }
            Way::Within => cast.run(operation),
            Way::Up { pinned } => cast.in_pieces(by_source, &mut |piece| {
                piece
                    .after_moving(operation, by_source, |plan| bus::upload(operation, plan, pinned))
            }),
            Way::Down { pinned } => cast.in_pieces(by_destination, &mut |piece| {
                let download = |plan: &Plan| bus::download(operation, plan, pinned);
                piece.before_moving(operation, by_destination, download)
            }),
            Way::FromPeer(peer) => {
                cast.in_pieces(by_destination, &mut |piece| from_peer(operation, &piece, peer))
            }
        }
    })
}

/// # Safety
/// The cast is in bounds, from `peer` to the operation's device, whose context is current.
unsafe fn from_peer(operation: &Operation, cast: &Cast, peer: &'static Device) -> Result<()> {
    // SAFETY: the caller's promise, and each plan goes from `peer` to the operation's device.
    let fetch = |plan: &Plan| unsafe { on_device::copy_from_peer(operation, plan, peer) };
    if cast.widens() {
        // SAFETY: the caller's promise.
        return unsafe { cast.after_moving(operation, AxisOrder::Source, fetch) };
    }
    let far = Operation::legacy(peer)?;
    let wait_for_both =
        |_: &_| [operation, &far].into_iter().for_each(Operation::wait_after_failure);
    let send = |plan: &Plan| {
        let sent = operation.stream.wait(&far.stream).and_then(|()| fetch(plan));
        // The cast values are freed on the far stream.
        sent.and_then(|()| far.stream.wait(&operation.stream)).inspect_err(wait_for_both)
    };
    far.stream.wait(&operation.stream)?;
    // SAFETY: the caller's promise.
    unsafe { cast.before_moving(&far, AxisOrder::Destination, send) }.inspect_err(wait_for_both)
}

/// Converts on the CPU, by way of a temporary block if one side is out of its reach.
///
/// # Safety
/// As for [`super::copy`], and the CPU can reach at least one side.
unsafe fn convert_on_host(
    shape: &[usize],
    dst: Side,
    src: Side,
    conversion: Conversion,
    ordering: Ordering,
    blocking: Option<bool>,
) -> Result<()> {
    let Conversion { dst: to, src: from, affine } = conversion;
    let on_host = |shape: &[usize], dst: Side, src: Side| {
        wait_on_host(operands([dst, src]), &ordering)?;
        // SAFETY: the host can reach both sides, which are in bounds, and no stream is using them.
        unsafe { strided_copy::convert(&job(shape, &dst, &src), to, from, affine.as_ref()) }
    };
    let is_upload = !dst.space()?.is_host_accessible();
    if !is_upload && src.space()?.is_host_accessible() {
        return on_host(shape, dst, src);
    }
    let kept = Cast::new(&job(shape, &dst, &src), conversion).distinct_shape();
    let (itemsize, like) = if is_upload { (to.itemsize(), src) } else { (from.itemsize(), dst) };
    // In the host's axis order, so that the GPU does any transposing.
    let (strides, size) = dense_like(&kept, like.strides, itemsize);
    let block = Block::new(size, false)?;
    let between = Side { allocation: None, address: block.as_ptr() as usize, strides: &strides };
    // SAFETY: the block holds the elements of `kept`, and repeats them along the other axes.
    unsafe {
        if is_upload {
            on_host(&kept, between, src)?;
            plain::copy(shape, itemsize, dst, between, ordering.clone(), blocking)
        } else {
            plain::copy(&kept, itemsize, between, src, ordering.clone(), Some(true))?;
            on_host(shape, dst, between)
        }
    }
}
