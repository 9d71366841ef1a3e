//! Rows picked by index, many runs, and comparisons, all within one device.

use std::ops::Range;

use strided_copy::plan::{Axis, Plan};
use strided_copy::{Job, Run, Scalar};
use strided_core::{Allocation, Result};

use crate::copy::download_word;
use crate::driver::call;
use crate::side::{job, operands};
use crate::{Device, Operation, Ordering, Side, kernel};

/// Dense 64-bit indices in the memory of a device.
#[derive(Clone, Copy)]
pub struct Indices<'a> {
    pub allocation: &'a Allocation,
    pub address: usize,
    pub shape: &'a [usize],
}

/// Gives `launch` the address of a word of all ones, and waits for what its kernel leaves there.
fn word_after(operation: &Operation, launch: impl FnOnce(usize) -> Result<()>) -> Result<u64> {
    let word = operation.temporary(8)?;
    // SAFETY: the temporary memory has 8 bytes, and `Operation::run` has made its context current.
    unsafe {
        call!(cuMemsetD8Async(word.address() as u64, u8::MAX, 8, operation.stream.raw()))?;
        launch(word.address())?;
        download_word(operation, word.address())
    }
}

/// The position and the value of the first index that is not `allowed`. It waits for the device.
///
/// # Safety
/// The indices are within their allocation, which `device` can reach.
pub unsafe fn first_outside(
    device: &'static Device,
    Indices { allocation, address, shape }: Indices,
    allowed: Range<i64>,
    ordering: &Ordering,
) -> Result<Option<(usize, i64)>> {
    let (count, mut found) = (shape.iter().product::<usize>(), None);
    if count == 0 {
        return Ok(None);
    }
    // SAFETY: the caller's promise, and a position that the kernel gives is one of the indices'.
    Operation::run(device, [allocation], ordering, false, |operation| unsafe {
        let check = |result| kernel::take::check(operation, (address, count), allowed, result);
        let position = word_after(operation, check)? as usize;
        if position < count {
            found = Some((position, download_word(operation, address + 8 * position)? as i64));
        }
        Ok(())
    })?;
    Ok(found)
}

/// Copies the rows of `src` that `indices` pick along `axis`.
///
/// # Safety
/// 1. The destination has `src_shape`, with the shape of the indices in place of `axis`, and is not empty.
/// 2. All three are in bounds, and `device` can reach them. The destination is writable, and overlaps
///    neither itself nor the others.
/// 3. Every index is within the axis, counting from either end.
#[allow(clippy::too_many_arguments)]
pub unsafe fn take(
    device: &'static Device,
    [dst, src]: [Side; 2],
    src_shape: &[usize],
    itemsize: usize,
    axis: usize,
    indices: Indices,
    ordering: &Ordering,
    blocking: bool,
) -> Result<()> {
    let picked = axis..axis + indices.shape.len();
    let shape = [&src_shape[..axis], &src_shape[axis + 1..]].concat();
    let src_strides = &[&src.strides[..axis], &src.strides[axis + 1..]].concat();
    let dst_strides = &[&dst.strides[..axis], &dst.strides[picked.end..]].concat();
    let row = Plan::new(&Job { dst_strides, src_strides, ..job(&shape, &dst, &src) }, itemsize);
    let (mut picks, mut step) = (vec![], size_of::<i64>());
    for (&extent, &stride) in indices.shape.iter().zip(&dst.strides[picked]).rev() {
        picks.extend((extent > 1).then_some(Axis { extent, dst: stride, src: step as isize }));
        step *= extent;
    }
    let (all, rows) =
        (operands([dst, src]).chain([indices.allocation]), (src_shape[axis], src.strides[axis]));
    // SAFETY: the caller's promise.
    Operation::run(device, all, ordering, blocking, |operation| unsafe {
        kernel::take::pick(operation, &row, &picks, indices.address, rows)
    })
}

/// Copies dense runs within `allocations`, of which the first gives the default stream.
///
/// # Safety
/// Each run is in bounds and not empty, no source meets a destination, and `device` can reach them.
pub unsafe fn copy_runs<'a>(
    device: &'static Device,
    allocations: impl IntoIterator<Item = &'a Allocation>,
    runs: &[Run],
    ordering: &Ordering,
    blocking: bool,
) -> Result<()> {
    // SAFETY: the caller's promise.
    Operation::run(device, allocations, ordering, blocking, |operation| unsafe {
        kernel::runs::copy(operation, runs)
    })
}

/// Whether two arrays hold the same values. NaN equals NaN. It waits for the device.
///
/// # Safety
/// Both are in bounds and not empty, and `device` can reach them.
pub unsafe fn is_equal(
    device: &'static Device,
    shape: &[usize],
    [a, b]: [Side; 2],
    scalar: Scalar,
) -> Result<bool> {
    let mut word = 0;
    Operation::run(device, operands([a, b]), &Ordering::Own, false, |operation| {
        // SAFETY: the caller's promise.
        let compare = |result| unsafe {
            kernel::cast::compare(operation, &job(shape, &a, &b), scalar, result)
        };
        word_after(operation, compare).map(|left| word = left)
    })?;
    Ok(word != 0)
}
