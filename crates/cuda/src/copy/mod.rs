//! Copies in which at least one side is memory that a GPU can reach.

mod bus;
mod cast;
mod convert;
mod on_device;
mod packed;
mod route;
mod staging;

use std::sync::Arc;

pub(crate) use bus::{download_word, upload_bytes};
use route::{Route, Way};
use strided_copy::plan::{Kind, Plan};
use strided_copy::{Affine, Job, Scalar};
use strided_core::{Allocation, Result, Space};

use crate::{Ordering, space_of, wait_on_host};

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

/// A change of type on the way. Each list of `affine` has one entry, or one for each index of its axis.
#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub dst: Scalar,
    pub src: Scalar,
    pub affine: Option<Affine<'a>>,
}

impl Conversion<'_> {
    /// The axis along which the scale or the bias varies, if one does.
    pub(crate) fn varying_axis(&self) -> Option<usize> {
        let varies = |affine: &Affine| affine.scale.len() != 1 || affine.bias.len() != 1;
        self.affine.filter(varies).map(|affine| affine.axis)
    }

    fn changes_bits(&self) -> bool {
        let Self { dst, src, affine } = self;
        affine.is_some() || (dst.ty, dst.swapped) != (src.ty, src.swapped)
    }
}

impl Side<'_> {
    pub(crate) fn space(&self) -> Result<Space> {
        self.allocation.map_or(Ok(Space::Host), |allocation| space_of(allocation))
    }
}

/// The allocations of the sides that have one.
pub(crate) fn operands<'a>(sides: [Side<'a>; 2]) -> impl Iterator<Item = &'a Allocation> {
    sides.into_iter().filter_map(|side| side.allocation.map(Arc::as_ref))
}

pub(crate) fn job<'a>(shape: &'a [usize], dst: &Side<'a>, src: &Side<'a>) -> Job<'a> {
    Job {
        shape,
        dst: dst.address as *mut u8,
        dst_strides: dst.strides,
        src: src.address as *const u8,
        src_strides: src.strides,
    }
}

/// Copies every element, as if the whole source were read first. `itemsize` is the destination's.
///
/// With `blocking` left out, a copy to or from the host blocks; a fill, or a copy between devices,
/// does not. Plain host memory is never touched after the return, whatever `blocking` says.
///
/// # Safety
/// 1. Both sides are within their memory.
/// 2. The destination is writable, and its elements do not alias each other.
pub unsafe fn copy(
    shape: &[usize],
    itemsize: usize,
    dst: Side,
    src: Side,
    conversion: Option<Conversion>,
    ordering: Ordering,
    blocking: Option<bool>,
) -> Result<()> {
    if let Some(conversion) = conversion.filter(Conversion::changes_bits) {
        // SAFETY: the caller's promise.
        return unsafe { convert::convert(shape, dst, src, conversion, ordering, blocking) };
    }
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
