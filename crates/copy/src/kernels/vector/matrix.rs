//! A copy seen as a matrix, whose rows are dense in the source and whose columns are dense in the
//! destination. Either side may span several axes.

use crate::kernels::cursor::{Cursor, other_axes};
use crate::plan::{Axes, Axis, Plan};

/// The axes that make up one side of the matrix, from the innermost.
pub struct Side {
    pub axes: Axes,
    pub length: usize,
    /// The length without the outermost axis.
    pub period: usize,
}

pub struct Matrix {
    /// The first item, from which the source's rows run forwards.
    pub start: Cursor,
    pub rows: Side,
    pub columns: Side,
    /// A bit for each axis that is on a side.
    used: u64,
}

impl Matrix {
    /// Of a plan with dense destination rows, if the source is dense along `across`. A side takes
    /// the axes that continue it for as long as it is shorter than `long_enough`.
    #[inline(always)]
    pub fn of(plan: &Plan, across: usize, long_enough: usize) -> Option<Self> {
        let (size, axes) = (plan.itemsize, plan.axes());
        if !size.is_power_of_two() || axes[across].src.unsigned_abs() != size {
            return None;
        }
        let mut start = Cursor::start(plan);
        let mut sides = [const { Side { axes: Axes::new_const(), length: 1, period: 1 } }; 2];
        let mut used = 0_u64;
        let mut next = Some((0, 0));
        while let Some((side, index)) = next {
            let mut axis = axes[index];
            if side == 1 && axis.src < 0 {
                start = start.along(axis, axis.extent - 1);
                (axis.dst, axis.src) = (-axis.dst, -axis.src);
            }
            used |= 1 << index;
            sides[side].axes.push(axis);
            sides[side].period = sides[side].length;
            sides[side].length *= axis.extent;
            let continuation = |side: usize| {
                let length = sides[side].length;
                let stride =
                    |axis: Axis| if side == 0 { axis.dst } else { axis.src }.unsigned_abs();
                let continues =
                    |&index: &usize| used >> index & 1 == 0 && stride(axes[index]) == length * size;
                (0..axes.len())
                    .find(continues)
                    .filter(|_| length < long_enough)
                    .map(|index| (side, index))
            };
            let shorter = usize::from(sides[1].length < sides[0].length);
            next = continuation(shorter).or_else(|| continuation(1 - shorter));
        }
        let [rows, columns] = sides;
        Some(Self { start, rows, columns, used })
    }

    /// The plan's axes that are on neither side.
    #[inline]
    pub fn rest(&self, plan: &Plan) -> Axes {
        other_axes(plan, |index| self.used >> index & 1 == 1)
    }
}
