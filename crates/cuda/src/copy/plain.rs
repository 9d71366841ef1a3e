//! Copies that change no bits.

use strided_copy::plan::{Kind, Plan};
use strided_core::{Result, Space};

use super::route::{Route, Way};
use super::{bus, on_device};
use crate::side::{Side, job, operands};
use crate::{Ordering, wait_on_host};

/// # Safety
/// As for [`super::copy`].
pub unsafe fn copy(
    shape: &[usize],
    itemsize: usize,
    dst: Side,
    src: Side,
    ordering: Ordering,
    blocking: Option<bool>,
) -> Result<()> {
    let job = job(shape, &dst, &src);
    let plan = Plan::new(&job, itemsize);
    if plan.kind() == Kind::Empty {
        return Ok(());
    }
    let (to, from) = (dst.space()?, src.space()?);
    let gpu = Space::is_on_gpu;
    // Managed memory can be on both sides at once, known to one of them as host memory.
    let aliased = gpu(to) != gpu(from)
        && to.is_host_accessible()
        && from.is_host_accessible()
        && plan.overlaps();
    if aliased || !(gpu(to) || gpu(from)) {
        wait_on_host(operands([dst, src]), &ordering)?;
        // SAFETY: the caller's promise; the host can reach both sides, and no stream is using them.
        return unsafe { strided_copy::copy(&job, itemsize) };
    }
    let route = Route::new(dst, src, [plan.dst_span(), plan.src_span()], blocking)?;
    // SAFETY: the caller's promise; each way gets the spaces that it is for, and the operation orders
    // the work and holds back both releases.
    route.run(&ordering, |operation| unsafe {
        match route.way {
            Way::Up { pinned } => bus::upload(operation, &plan, pinned),
            Way::Down { pinned } => bus::download(operation, &plan, pinned),
            Way::FromPeer(peer) => on_device::copy_from_peer(operation, &plan, peer),
            Way::Within => on_device::copy(operation, &plan),
        }
    })
}
