//! Copies in which at least one side is memory that a GPU can reach.

mod bus;
mod on_device;
mod packed;
mod staging;

use std::sync::Arc;

use strided_copy::plan::{Kind, Plan};
use strided_copy::{Affine, Job, Scalar};
use strided_core::host::Block;
use strided_core::{Allocation, Result, Space, bail};

use crate::memory::device_id_of;
use crate::{Device, Operation, Ordering, space_of, wait_on_host};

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

/// A change of type on the way. It is done on the host.
#[derive(Clone, Copy)]
pub struct Conversion<'a> {
    pub dst: Scalar,
    pub src: Scalar,
    pub affine: Option<Affine<'a>>,
}

impl Side<'_> {
    fn space(&self) -> Result<Space> {
        self.allocation.map_or(Ok(Space::Host), |allocation| space_of(allocation))
    }
}

/// The allocations of the sides that have one.
fn operands<'a>(sides: [Side<'a>; 2]) -> impl Iterator<Item = &'a Allocation> {
    sides.into_iter().filter_map(|side| side.allocation.map(Arc::as_ref))
}

fn job<'a>(shape: &'a [usize], dst: &Side<'a>, src: &Side<'a>) -> Job<'a> {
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
    if let Some(conversion) = conversion {
        // SAFETY: the caller's promise.
        return unsafe { convert(shape, dst, src, conversion, ordering, blocking) };
    }
    let job = job(shape, &dst, &src);
    let plan = Plan::new(&job, itemsize);
    if plan.kind() == Kind::Empty {
        return Ok(());
    }
    let (to, from) = (dst.space()?, src.space()?);
    let gpu = |space| matches!(space, Space::Device(_) | Space::Managed(_));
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
    // Managed memory can be reached from any device, so device memory decides where the work runs.
    let at_source = !gpu(to) || matches!((to, from), (Space::Managed(_), Space::Device(_)));
    let (space, sides) = if at_source { (from, [src, dst]) } else { (to, [dst, src]) };
    let device = Device::get(device_id_of(space))?;
    let is_fill = from == Space::Host && src.strides.iter().all(|&stride| stride == 0);
    let blocking = blocking.unwrap_or(gpu(to) != gpu(from) && !is_fill);
    // SAFETY: the caller's promise; each route gets the spaces that it is for, and the operation orders
    // the work and holds back both releases.
    Operation::run(device, operands(sides), &ordering, blocking, |operation| unsafe {
        match (to, from) {
            (_, Space::Host | Space::Pinned) => {
                bus::upload(operation, &plan, from == Space::Pinned)
            }
            (Space::Host | Space::Pinned, _) => {
                bus::download(operation, &plan, to == Space::Pinned)
            }
            (Space::Device(a), Space::Device(b)) if a != b => {
                on_device::copy_from_peer(operation, &plan, Device::get(b)?)
            }
            _ => on_device::copy(operation, &plan),
        }
    })
}

/// Converts on the host, by way of a temporary block if one side is out of its reach.
///
/// # Safety
/// As for [`copy`].
unsafe fn convert(
    shape: &[usize],
    dst: Side,
    src: Side,
    Conversion { dst: to, src: from, affine }: Conversion,
    ordering: Ordering,
    blocking: Option<bool>,
) -> Result<()> {
    let reachable = (dst.space()?.is_host_accessible(), src.space()?.is_host_accessible());
    if reachable == (false, false) {
        bail!(
            Device,
            "cannot convert types between two device views; convert on the way to or from host \
             memory, as in copy({{ dtype, memoryResource: hostMemory }})"
        );
    }
    let on_host = |shape: &[usize], dst: Side, src: Side| {
        wait_on_host(operands([dst, src]), &ordering)?;
        // SAFETY: the host can reach both sides, which are in bounds, and no stream is using them.
        unsafe { strided_copy::convert(&job(shape, &dst, &src), to, from, affine.as_ref()) }
    };
    if reachable == (true, true) || shape.contains(&0) {
        return on_host(shape, dst, src);
    }
    // A broadcast axis stays collapsed, unless each of its indices gets its own scale or bias.
    let varied = affine.filter(|affine| affine.scale.len() != 1 || affine.bias.len() != 1);
    let is_kept = |axis| src.strides[axis] != 0 || varied.is_some_and(|varied| varied.axis == axis);
    let kept: Vec<_> = (0..shape.len()).map(|i| if is_kept(i) { shape[i] } else { 1 }).collect();
    let (itemsize, like) = if reachable.1 { (to.itemsize(), src) } else { (from.itemsize(), dst) };
    let (strides, size) = dense_like(&kept, like.strides, itemsize);
    let block = Block::new(size, false)?;
    let between = Side { allocation: None, address: block.as_ptr() as usize, strides: &strides };
    // SAFETY: the block holds the elements of `kept`, and repeats them along the other axes.
    unsafe {
        if reachable.1 {
            on_host(&kept, between, src)?;
            copy(shape, itemsize, dst, between, None, ordering.clone(), blocking)
        } else {
            copy(&kept, itemsize, between, src, None, ordering.clone(), Some(true))?;
            on_host(shape, dst, between)
        }
    }
}

/// The strides and size of a dense array in the axis order of `like`, so that the GPU and not the
/// CPU does any transposing. An axis of length 1 gets stride 0.
fn dense_like(shape: &[usize], like: &[isize], itemsize: usize) -> (Vec<isize>, usize) {
    let mut axes: Vec<_> = (0..shape.len()).rev().filter(|&axis| shape[axis] > 1).collect();
    axes.sort_by_key(|&axis| like[axis].unsigned_abs());
    let (mut strides, mut size) = (vec![0; shape.len()], itemsize);
    for axis in axes {
        strides[axis] = size as isize;
        size = size.saturating_mul(shape[axis]);
    }
    (strides, size)
}
