//! A planned cast.

use strided_core::Result;

use super::affine::Affine;
use super::chain::Chain;
use super::pass::Terms;
use super::scalar::Scalar;
use crate::isa::Isa;
use crate::job::Job;
use crate::plan::Plan;

/// A plan, and what to do to its values. Its items are the destination's elements.
pub struct Conversion<'a> {
    pub(crate) plan: Plan,
    pub(crate) chain: Chain,
    pub(crate) affine: Affine<'a>,
    /// The axis of the plan along which the terms vary, and whether the plan runs it backwards.
    pub(crate) varying: Option<(usize, bool)>,
}

impl<'a> Conversion<'a> {
    /// Of a job that changes some bits. Fails with `Argument` if `affine` does not fit the shape.
    #[inline]
    pub fn new(
        job: &Job,
        dst: Scalar,
        src: Scalar,
        affine: Option<&Affine<'a>>,
        isa: Isa,
    ) -> Result<Option<Self>> {
        let chain = Chain::new(dst, src, affine.is_some(), isa);
        let affine = affine.copied().unwrap_or(Affine { scale: &[1.0], bias: &[0.0], axis: 0 });
        let axis = affine.varying_axis(job.shape)?;
        if chain.is_copy() || job.shape.contains(&0) {
            return Ok(None);
        }
        let (plan, varying) = Plan::by_element(job, chain.dst_size, axis);
        Ok(Some(Self { plan, chain, affine, varying }))
    }

    pub(crate) fn count(&self) -> usize {
        self.plan.axes.iter().map(|axis| axis.extent).product()
    }

    /// The size of a plain copy that would move as many bytes.
    pub(crate) fn bytes(&self) -> usize {
        self.count().saturating_mul(self.chain.dst_size + self.chain.src_size) / 2
    }

    /// The scale and the bias at an index of the plan's varying axis.
    pub(crate) fn terms_at(&self, index: usize) -> (f64, f64) {
        self.affine.at(match self.varying {
            Some((axis, true)) => self.plan.axes[axis].extent - 1 - index,
            _ => index,
        })
    }

    pub(crate) fn uniform(&self, index: usize) -> Terms {
        let (scale, bias) = self.terms_at(index);
        Terms::Uniform { scale, bias }
    }
}
