//! A cast on a device, alone or with a plain copy before or after it.

use smallvec::SmallVec;
use strided_copy::plan::Plan;
use strided_copy::{Affine, Job};
use strided_core::Result;

use super::bus::{LARGEST_TEMPORARY, upload_bytes};
use super::on_device;
use super::packed::AxisOrder;
use crate::kernel::cast::{CastLaunch, GROUP};
use crate::{Conversion, Operation};

type Axes<T> = SmallVec<[T; 8]>;

/// Below this many values, a second launch costs more than scattered reads do.
const FEWEST_TO_TRANSPOSE: usize = 1 << 14;

/// A job that is not empty, and what to do to its values.
#[derive(Clone)]
pub struct Cast<'a> {
    shape: Axes<usize>,
    dst: usize,
    dst_strides: Axes<isize>,
    src: usize,
    src_strides: Axes<isize>,
    conversion: Conversion<'a>,
}

impl<'a> Cast<'a> {
    pub fn new(job: &Job, conversion: Conversion<'a>) -> Self {
        Self {
            shape: job.shape.into(),
            dst: job.dst as usize,
            dst_strides: job.dst_strides.into(),
            src: job.src as usize,
            src_strides: job.src_strides.into(),
            conversion,
        }
    }

    fn job(&self) -> Job<'_> {
        Job {
            shape: &self.shape,
            dst: self.dst as *mut u8,
            dst_strides: &self.dst_strides,
            src: self.src as *const u8,
            src_strides: &self.src_strides,
        }
    }

    fn strides_of(&self, side: AxisOrder) -> &[isize] {
        if side == AxisOrder::Source { &self.src_strides } else { &self.dst_strides }
    }

    /// Whether the source's type is no wider than the destination's.
    pub fn widens(&self) -> bool {
        self.conversion.src.itemsize() <= self.conversion.dst.itemsize()
    }

    /// The shape without the axes along which the source is broadcast, but for `kept`.
    fn collapsed(&self, kept: Option<usize>) -> Axes<usize> {
        let is_repeated = |axis| self.src_strides[axis] == 0 && kept != Some(axis);
        let extents = self.shape.iter().enumerate();
        extents.map(|(axis, &extent)| if is_repeated(axis) { 1 } else { extent }).collect()
    }

    /// The shape without the axes along which the results repeat.
    pub fn distinct_shape(&self) -> Axes<usize> {
        self.collapsed(self.conversion.varying_axis())
    }

    /// Visits pieces, cut along the slowest axes of one side, whose narrower type fits a temporary.
    pub fn in_pieces(
        &self,
        side: AxisOrder,
        visit: &mut dyn FnMut(Self) -> Result<()>,
    ) -> Result<()> {
        let Conversion { dst, src, affine } = self.conversion;
        let shape = self.distinct_shape();
        let size = shape.iter().product::<usize>() * dst.itemsize().min(src.itemsize());
        let axes = (0..shape.len()).filter(|&axis| shape[axis] > 1 && size > LARGEST_TEMPORARY);
        let Some(axis) = axes.max_by_key(|&axis| self.strides_of(side)[axis].unsigned_abs()) else {
            return visit(self.clone());
        };
        let step = (LARGEST_TEMPORARY / (size / shape[axis])).max(1);
        (0..shape[axis]).step_by(step).try_for_each(|start| {
            let (range, mut piece) = (start..shape[axis].min(start + step), self.clone());
            piece.shape[axis] = range.len();
            piece.dst = self.dst.wrapping_add_signed(self.dst_strides[axis] * start as isize);
            piece.src = self.src.wrapping_add_signed(self.src_strides[axis] * start as isize);
            if let Some(Affine { scale, bias, .. }) = affine.filter(|affine| affine.axis == axis) {
                let part =
                    |list: &'a [f64]| if list.len() > 1 { &list[range.clone()] } else { list };
                piece.conversion.affine =
                    Some(Affine { scale: part(scale), bias: part(bias), axis });
            }
            piece.in_pieces(side, visit)
        })
    }

    /// Has `move_source` bring the source into dense device memory, in one side's axis order, and
    /// casts from there.
    ///
    /// # Safety
    /// The destination is in bounds, and the operation's device can reach it.
    pub unsafe fn after_moving(
        &self,
        operation: &Operation,
        order: AxisOrder,
        move_source: impl FnOnce(&Plan) -> Result<()>,
    ) -> Result<()> {
        let (shape, itemsize) = (self.collapsed(None), self.conversion.src.itemsize());
        let (strides, size) = dense_like(&shape, self.strides_of(order), itemsize);
        let temporary = operation.temporary(size)?;
        let dense = temporary.address();
        let job = Job { shape: &shape, dst: dense as *mut u8, dst_strides: &strides, ..self.job() };
        move_source(&Plan::new(&job, itemsize))?;
        // SAFETY: the caller's promise, and the temporary memory holds every value that is read.
        unsafe { Self { src: dense, src_strides: strides, ..self.clone() }.run(operation) }
    }

    /// Casts into dense device memory, in one side's axis order, and has `move_result` take it from
    /// there.
    ///
    /// # Safety
    /// The source is in bounds, and the operation's device can reach it.
    pub unsafe fn before_moving(
        &self,
        operation: &Operation,
        order: AxisOrder,
        move_result: impl FnOnce(&Plan) -> Result<()>,
    ) -> Result<()> {
        let (shape, itemsize) = (self.distinct_shape(), self.conversion.dst.itemsize());
        let (strides, size) = dense_like(&shape, self.strides_of(order), itemsize);
        let temporary = operation.temporary(size)?;
        let first = Self { shape, dst: temporary.address(), dst_strides: strides, ..self.clone() };
        // SAFETY: the caller's promise, and the temporary memory holds every value that is written.
        unsafe { first.run(operation) }?;
        let job =
            Job { src: first.dst as *const u8, src_strides: &first.dst_strides, ..self.job() };
        move_result(&Plan::new(&job, itemsize))
    }

    /// Whether neighbouring threads would read far apart, where another order would not.
    fn transposes(&self) -> bool {
        let itemsize = self.conversion.src.itemsize();
        let (plan, _) = Plan::by_element(&self.job(), 1, None);
        // One thread takes all of a short first axis.
        let short = plan.axes().first().is_some_and(|axis| axis.extent <= GROUP);
        let Some((across_threads, outer)) = plan.axes()[usize::from(short)..].split_first() else {
            return false;
        };
        let distance = across_threads.src.unsigned_abs();
        let near = GROUP * itemsize;
        plan.bytes() >= FEWEST_TO_TRANSPOSE
            && distance > near
            && outer.iter().any(|axis| (1..=near).contains(&axis.src.unsigned_abs()))
    }

    /// Queues one kernel; for a transpose, a tiled copy of the narrower type too.
    ///
    /// # Safety
    /// Both sides are in bounds and do not overlap, and the operation's device can reach them.
    pub unsafe fn run(&self, operation: &Operation) -> Result<()> {
        // SAFETY: the caller's promise, and temporary memory overlaps neither side. It has the order
        // of the side that is cast from or to it, so that cast does not transpose.
        unsafe {
            if !self.transposes() {
                let launch = CastLaunch::new(&self.job(), &self.conversion)?;
                let table =
                    launch.table().map(|terms| upload_bytes(operation, terms)).transpose()?;
                return launch.run(operation, table.as_ref());
            }
            let rearrange = |plan: &Plan| on_device::rearrange(operation, plan);
            self.in_pieces(AxisOrder::Destination, &mut |piece| match self.widens() {
                true => piece.after_moving(operation, AxisOrder::Destination, rearrange),
                false => piece.before_moving(operation, AxisOrder::Source, rearrange),
            })
        }
    }
}

/// The strides and size of a dense array in the axis order of `like`. An axis of length 1 gets stride 0.
pub fn dense_like(shape: &[usize], like: &[isize], itemsize: usize) -> (Axes<isize>, usize) {
    let mut axes: Vec<_> = (0..shape.len()).rev().filter(|&axis| shape[axis] > 1).collect();
    axes.sort_by_key(|&axis| like[axis].unsigned_abs());
    let (mut strides, mut size) = (Axes::from_elem(0, shape.len()), itemsize);
    for axis in axes {
        strides[axis] = size as isize;
        size = size.saturating_mul(shape[axis]);
    }
    (strides, size)
}
