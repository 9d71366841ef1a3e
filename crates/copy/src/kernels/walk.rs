//! Visits the positions of some axes one by one, from any of them, the first axis fastest.

use super::cursor::{Cursor, peel};
use crate::plan::Axis;
use crate::tiling::Counts;

/// The quotient and the remainder. A small copy has only number 0, and would notice a division.
#[inline(always)]
pub fn divide(number: usize, by: usize) -> (usize, usize) {
    if number == 0 { (0, 0) } else { (number / by, number % by) }
}

pub struct Walk<'a> {
    at: Cursor,
    inner: Axis,
    /// The positions that remain along `inner`, with this one.
    left: usize,
    outer: &'a [Axis],
    position: Counts,
}

impl<'a> Walk<'a> {
    /// From the position with this number.
    #[inline(always)]
    pub fn new(start: Cursor, axes: &'a [Axis], number: usize) -> Self {
        let (inner, outer) = peel(axes);
        let (mut number, first) = divide(number, inner.extent);
        let (mut at, mut position) = (start.along(inner, first), Counts::new());
        for &axis in outer {
            let index;
            (number, index) = divide(number, axis.extent);
            position.push(index);
            at = at.along(axis, index);
        }
        Self { at, inner, left: inner.extent - first, outer, position }
    }

    /// Gives this position, and moves to the next. After the last comes the first.
    #[inline(always)]
    pub fn step(&mut self) -> Cursor {
        let at = self.at;
        self.at = at.along(self.inner, 1);
        self.left -= 1;
        if self.left == 0 {
            self.left = self.inner.extent;
            self.at = self.at.along(self.inner, self.left.wrapping_neg());
            for (index, &axis) in self.position.iter_mut().zip(self.outer) {
                *index += 1;
                self.at = self.at.along(axis, 1);
                if *index < axis.extent {
                    break;
                }
                self.at = self.at.along(axis, std::mem::take(index).wrapping_neg());
            }
        }
        at
    }
}
