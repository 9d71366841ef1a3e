//! A planned cast.

use super::affine::Affine;
use super::chain::Chain;
use super::pass::Terms;
use crate::plan::Plan;

/// A plan, and what to do to its values. Its items are the destination's elements.
pub struct Conversion<'a> {
    pub plan: Plan,
    pub chain: Chain,
    pub affine: Affine<'a>,
    /// The axis of the plan along which the terms vary, and whether the plan runs it backwards.
    pub varying: Option<(usize, bool)>,
}

impl Conversion<'_> {
    /// The scale and the bias at an index of the plan's varying axis.
    pub fn terms_at(&self, index: usize) -> (f64, f64) {
        self.affine.at(match self.varying {
            Some((axis, true)) => self.plan.axes[axis].extent - 1 - index,
            _ => index,
        })
    }

    pub fn uniform(&self, index: usize) -> Terms {
        let (scale, bias) = self.terms_at(index);
        Terms::Uniform { scale, bias }
    }
}
