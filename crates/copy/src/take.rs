//! Copies the rows that a list of indices picks along one axis.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use smallvec::SmallVec;
use strided_core::{Geometry, dense_strides};

use crate::Job;
use crate::cpu::Cpu;
use crate::execute::Worker;
use crate::lanes::{CACHE_LINE, prefetch_near};
use crate::plan::{Kind, Plan};
use crate::run::Run;
use crate::runs::share_out;

/// A type of index.
pub trait Index: Copy + Into<i64> + Sync {}
impl Index for i32 {}
impl Index for i64 {}

/// The position of the first index that is outside `allowed`, whose ends lie within 2^62.
pub fn first_outside<I: Index>(indices: &[I], allowed: Range<i64>) -> Option<usize> {
    // Negative just where the index is outside, in a form that vectorises on any CPU.
    let last = allowed.end - 1;
    let sign =
        |&index: &I| index.into().wrapping_sub(allowed.start) | last.wrapping_sub(index.into());
    if indices.iter().fold(0, |signs, index| signs | sign(index)) >= 0 {
        return None;
    }
    indices.iter().position(|index| sign(index) < 0)
}

struct Take<'a, I> {
    dst: usize,
    src: usize,
    geometry: Geometry<'a>,
    axis: usize,
    indices: &'a [I],
    /// The copy of one row, between the addresses 0 and 0.
    row: Plan,
    /// Whether an index was out of range.
    strayed: AtomicBool,
}

/// Fills the C-contiguous `dst`, whose shape is that of `src` with `axis` as long as `indices`.
/// Negative indices count from the end. One that is out of range picks row 0, and makes the result
/// false.
///
/// # Safety
/// 1. `geometry` has passed `Geometry::span`, is not empty, and describes readable memory at `src`.
/// 2. `dst` is writable, and shares no byte with the source or the indices.
pub unsafe fn take<I: Index>(
    dst: usize,
    src: usize,
    geometry: Geometry,
    axis: usize,
    indices: &[I],
) -> bool {
    let Geometry { shape, strides, itemsize } = geometry;
    let (shape_of_row, src_strides) = (&shape[axis + 1..], &strides[axis + 1..]);
    let mut dst_strides = SmallVec::<[isize; 8]>::from_elem(0, shape_of_row.len());
    dense_strides(shape_of_row, itemsize, &mut dst_strides);
    let null = std::ptr::null_mut();
    let job =
        Job { shape: shape_of_row, dst: null, dst_strides: &dst_strides, src: null, src_strides };
    let take = Take {
        dst,
        src,
        geometry,
        axis,
        indices,
        row: Plan::new(&job, itemsize),
        strayed: false.into(),
    };

    let rows = shape[..axis].iter().product::<usize>() * indices.len();
    let (cpu, bytes) = (Cpu::current(), rows * take.row.bytes());
    // SAFETY: the caller's promise, and each row is given to one thread.
    share_out(rows, bytes, |rows| unsafe {
        take.copy_rows(rows, &cpu, Run::are_streamed(&cpu, bytes))
    });
    !take.strayed.into_inner()
}

impl<I: Index> Take<'_, I> {
    /// Rows are numbered in the destination's order.
    unsafe fn copy_rows(&self, mut rows: Range<usize>, cpu: &Cpu, streams: bool) {
        let mut worker = Worker::new(cpu);
        let count = self.indices.len();
        while !rows.is_empty() {
            let (outer, first) = (rows.start / count, rows.start % count);
            let indices = &self.indices[first..count.min(first + rows.len())];
            let dst = self.dst + rows.start * self.row.bytes();
            // SAFETY: the caller's promise.
            unsafe { self.copy_run(dst, self.start_of(outer), indices, &mut worker, streams) };
            rows.start += indices.len();
        }
    }

    /// The address of row 0, at a position of the axes before the indexed one.
    fn start_of(&self, mut outer: usize) -> usize {
        let Geometry { shape, strides, .. } = self.geometry;
        (0..self.axis).rev().fold(self.src, |address, axis| {
            let index = outer % shape[axis];
            outer /= shape[axis];
            address.wrapping_add_signed(index as isize * strides[axis])
        })
    }

    #[cold]
    #[inline(always)]
    fn position_of(&self, unusual: i64) -> usize {
        let extent = self.geometry.shape[self.axis];
        if (-(extent as i64)..0).contains(&unusual) {
            return extent.wrapping_add_signed(unusual as isize);
        }
        self.strayed.store(true, Relaxed);
        0
    }

    unsafe fn copy_run(
        &self,
        dst: usize,
        src: usize,
        indices: &[I],
        worker: &mut Worker,
        streams: bool,
    ) {
        let (extent, stride) = (self.geometry.shape[self.axis], self.geometry.strides[self.axis]);
        let address_of = move |index: I| {
            // A negative index is a large one here, so the usual case takes one comparison.
            let position = index.into() as usize;
            let position =
                if position < extent { position } else { self.position_of(index.into()) };
            src.wrapping_add_signed((position as isize).wrapping_mul(stride))
        };
        let size = self.row.bytes();
        // SAFETY: every address is that of a row, and the destination has room for them all.
        unsafe {
            match (self.row.kind(), size) {
                (Kind::Memcpy, 1) => items::<u8, I>(dst, indices, address_of),
                (Kind::Memcpy, 2) => items::<u16, I>(dst, indices, address_of),
                (Kind::Memcpy, 4) => items::<u32, I>(dst, indices, address_of),
                (Kind::Memcpy, 8) => items::<u64, I>(dst, indices, address_of),
                (Kind::Memcpy, 16) => items::<u128, I>(dst, indices, address_of),
                (Kind::Memcpy, _) => {
                    let lead = Run::lead(size);
                    for (at, index) in indices.iter().enumerate() {
                        let coming = address_of(*indices.get(at + lead).unwrap_or(index));
                        if streams {
                            prefetch(coming, size);
                        }
                        let run = Run { dst: dst + at * size, src: address_of(*index), size };
                        run.copy(coming, worker, streams);
                    }
                }
                _ => {
                    let mut plan = self.row.clone();
                    for (at, &index) in indices.iter().enumerate() {
                        plan.dst = self.row.dst.wrapping_add(dst + at * size);
                        plan.src = self.row.src.wrapping_add(address_of(index));
                        worker.copy(&plan);
                    }
                }
            }
        }
    }
}

/// Rows that each fit a register.
#[inline(never)]
unsafe fn items<T, I: Index>(dst: usize, indices: &[I], address_of: impl Fn(I) -> usize) {
    let mut next = dst as *mut T;
    // SAFETY: the caller gives the addresses of items, and room for them all.
    let mut copy = |&index: &I| unsafe {
        next.write_unaligned((address_of(index) as *const T).read_unaligned());
        next = next.add(1);
    };
    let (groups, rest) = indices.as_chunks::<8>();
    groups.iter().for_each(|group| group.iter().for_each(&mut copy));
    rest.iter().for_each(copy);
}

/// Asks for the start of a row; the hardware follows on from there.
#[inline]
fn prefetch(address: usize, size: usize) {
    (0..size.min(512)).step_by(CACHE_LINE).for_each(|offset| prefetch_near(address + offset));
}
