//! Walking the axes of a plan.

use crate::plan::{Axes, Axis, Plan};

/// A position on both sides. Its arithmetic wraps, since a loop steps once past its last item.
#[derive(Clone, Copy)]
pub struct Cursor {
    pub dst: *mut u8,
    pub src: *const u8,
}

impl Cursor {
    /// From here, a position is a pair of offsets.
    pub const ZERO: Self = Self { dst: std::ptr::null_mut(), src: std::ptr::null() };

    #[inline(always)]
    pub fn start(plan: &Plan) -> Self {
        Self { dst: plan.dst as *mut u8, src: plan.src as *const u8 }
    }

    #[inline(always)]
    pub fn along(self, axis: Axis, count: usize) -> Self {
        Self {
            dst: self.dst.wrapping_offset(axis.dst.wrapping_mul(count as isize)),
            src: self.src.wrapping_offset(axis.src.wrapping_mul(count as isize)),
        }
    }

    /// Visits every position of `axes`, the first axis fastest.
    #[inline]
    pub fn each(self, axes: &[Axis], visit: &mut impl FnMut(Self)) {
        match axes {
            [] => visit(self),
            [inner @ .., outer] => self.each_nested(inner, *outer, visit),
        }
    }

    fn each_nested(self, inner: &[Axis], outer: Axis, visit: &mut impl FnMut(Self)) {
        (0..outer.extent).for_each(|index| self.along(outer, index).each(inner, visit));
    }
}

/// Stands in for an axis that a plan lacks.
pub const ONCE: Axis = Axis { extent: 1, dst: 0, src: 0 };

/// The axes for which `used` is false.
#[inline]
pub fn other_axes(plan: &Plan, used: impl Fn(usize) -> bool) -> Axes {
    let mut others = Axes::new();
    for (index, &axis) in plan.axes.iter().enumerate() {
        if !used(index) {
            others.push(axis);
        }
    }
    others
}

/// The first of `axes`, and the rest.
#[inline]
pub fn peel(axes: &[Axis]) -> (Axis, &[Axis]) {
    axes.split_first().map_or((ONCE, axes), |(&first, rest)| (first, rest))
}
