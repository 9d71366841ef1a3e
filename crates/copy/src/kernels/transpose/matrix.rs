//! A copy seen as a matrix, whose rows are dense in the source and whose columns are dense in the
//! destination. Either side may span several axes.

use crate::kernels::cursor::{Cursor, other_axes};
use crate::plan::{Axes, Axis, Plan};

/// Which axes of a plan number the rows and the columns, as a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sides {
    pub rows: u64,
    pub columns: u64,
    pub height: usize,
    pub width: usize,
}

impl Sides {
    /// If the destination is dense along axis 0, and the source along `across`. The shorter side has
    /// the first claim on an axis that continues it, until its bytes are `enough`.
    #[inline]
    pub fn of(plan: &Plan, across: usize, src_size: usize, enough: [usize; 2]) -> Option<Self> {
        let (axes, sizes) = (plan.axes(), [plan.itemsize, src_size]);
        if axes[0].dst as usize != sizes[0] || axes[across].src.unsigned_abs() != src_size {
            return None;
        }
        let (mut taken, mut lengths) =
            ([1, 1_u64 << across], [axes[0].extent, axes[across].extent]);
        loop {
            let bytes = [lengths[0] * sizes[0], lengths[1] * sizes[1]];
            let continuation = |side: usize| {
                let continues = |&index: &usize| {
                    let stride = [axes[index].dst, axes[index].src][side].unsigned_abs();
                    stride == bytes[side] && (taken[0] | taken[1]) >> index & 1 == 0
                };
                let index = (1..axes.len()).find(continues)?;
                (bytes[side] < enough[side]).then_some((side, index))
            };
            let shorter = usize::from(bytes[1] < bytes[0]);
            let Some((side, index)) = continuation(shorter).or_else(|| continuation(1 - shorter))
            else {
                let ([rows, columns], [height, width]) = (taken, lengths);
                return Some(Self { rows, columns, height, width });
            };
            taken[side] |= 1 << index;
            lengths[side] *= axes[index].extent;
        }
    }
}

pub struct Matrix {
    /// The first item, from which the source's rows run forwards.
    pub start: Cursor,
    pub rows: Axes,
    pub columns: Axes,
    /// The axes on neither side, from the one that stays nearest on either.
    pub rest: Axes,
}

impl Matrix {
    #[inline]
    pub fn new(plan: &Plan, sides: Sides) -> Self {
        let axes = |bits: u64| other_axes(plan, |index| bits >> index & 1 == 0);
        let mut matrix = Self {
            start: Cursor::start(plan),
            rows: axes(sides.rows),
            columns: axes(sides.columns),
            rest: axes(!(sides.rows | sides.columns)),
        };
        for axis in matrix.columns.iter_mut().filter(|axis| axis.src < 0) {
            matrix.start = matrix.start.along(*axis, axis.extent - 1);
            (axis.dst, axis.src) = (-axis.dst, -axis.src);
        }
        matrix.columns.sort_unstable_by_key(|axis| axis.src);
        matrix.rest.sort_unstable_by_key(|axis| axis.src.abs().min(axis.dst));
        matrix
    }

    /// The bits of every stride from one row to another in the source, or one column to another in
    /// the destination.
    pub fn stride_bits(&self, side: &[Axis], stride: impl Fn(&Axis) -> isize) -> usize {
        side.iter().chain(&self.rest).fold(0, |bits, axis| bits | stride(axis) as usize)
    }
}
