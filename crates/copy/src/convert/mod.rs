//! Copies that change the type of the elements.
//!
//! Each tile is gathered into the destination's order by the copy kernels, converted as dense rows,
//! and written out while it is still in the cache. So memory is crossed once.

mod chain;
#[cfg(vectors)]
mod float16;
mod minifloat;
mod scalar;
mod steps;
mod tile;

use chain::Chain;
pub use minifloat::Specials;
pub use scalar::{Scalar, Type};
use steps::Terms;
use strided_core::host::Block;
use strided_core::{Result, bail};
use tile::Converter;

use crate::kernels::Cursor;
use crate::plan::{Kind, Plan};
use crate::settings::{Route, Settings};
use crate::tiling::Tiling;
use crate::{Job, execute};

/// `dst = src * scale + bias`. Each slice has one entry, or one for each index of `axis`.
#[derive(Clone, Copy, Debug)]
pub struct Affine<'a> {
    pub scale: &'a [f64],
    pub bias: &'a [f64],
    pub axis: usize,
}

impl Affine<'_> {
    /// The axis along which the terms vary, if they do.
    pub fn varying_axis(&self, shape: &[usize]) -> Result<Option<usize>> {
        let Self { scale, bias, axis } = *self;
        let mut varying = None;
        for (name, length) in [("scale", scale.len()), ("bias", bias.len())] {
            if length == 1 {
                continue;
            }
            if shape.get(axis) != Some(&length) {
                bail!(
                    Argument,
                    "{length} {name} values do not fit axis {axis} of shape {shape:?}; give one \
                     value, or one for each index of that axis"
                );
            }
            varying = Some(axis);
        }
        Ok(varying)
    }

    /// The scale and the bias at an index of the axis.
    pub fn at(&self, index: usize) -> (f64, f64) {
        let pick = |values: &[f64]| values[index.min(values.len() - 1)];
        (pick(self.scale), pick(self.bias))
    }
}

/// A plan, and what to do to its values. Its items are the destination's elements.
struct Conversion<'a> {
    plan: Plan,
    chain: Chain,
    affine: Affine<'a>,
    /// The axis of the plan along which the terms vary, and whether the plan runs it backwards.
    varying: Option<(usize, bool)>,
}

/// See [`crate::convert`].
pub unsafe fn convert(
    job: &Job,
    dst: Scalar,
    src: Scalar,
    affine: Option<&Affine>,
    settings: &Settings,
) -> Result<()> {
    let chain = Chain::new(dst, src, affine.is_some(), settings.isa);
    let affine = affine.copied().unwrap_or(Affine { scale: &[1.0], bias: &[0.0], axis: 0 });
    let axis = affine.varying_axis(job.shape)?;
    if chain.is_copy() || job.shape.contains(&0) {
        // SAFETY: the caller's duties are the same.
        return unsafe { execute::copy(job, chain.dst_size, settings) };
    }
    let (mut plan, varying) = Plan::by_element(job, chain.dst_size, axis);
    let _saved;
    if plan.overlaps_with_sizes(chain.dst_size, chain.src_size) {
        settings.reach(Route::Staged);
        _saved = Block::new(plan.staging_size() / chain.dst_size * chain.src_size, false)?;
        let order: Vec<_> = plan.read_axes().collect();
        let save = plan.split_source(_saved.as_ptr() as usize, chain.src_size, order);
        // SAFETY: the block holds every element that is read, and overlaps nothing.
        unsafe { execute::run(&save, settings)? };
    }
    // SAFETY: the plan addresses the job's elements, or their saved copies.
    unsafe { Conversion { plan, chain, affine, varying }.run(settings) }
}

impl Conversion<'_> {
    /// # Safety
    /// The plan's memory is valid, and its sides share no byte.
    unsafe fn run(&self, settings: &Settings) -> Result<()> {
        let (plan, &Chain { dst_size, src_size, .. }) = (&self.plan, &self.chain);
        let count = plan.bytes() / dst_size;
        let threads = settings.threads_for(count * dst_size.max(src_size));
        let dense = plan.axes.first().is_none_or(|axis| axis.dst as usize == dst_size);
        let stream = dense && settings.streams(plan.bytes());
        let one_row = dense
            && plan.axes.len() <= 1
            && plan.axes.iter().all(|axis| axis.src == src_size as isize);
        if one_row && threads == 1 && !stream && self.varying.is_none() {
            // SAFETY: both sides are dense runs of `count` values.
            unsafe { self.chain.run(Cursor::start(plan), count, self.uniform(0)) };
            return Ok(());
        }
        let short = |axis: usize| plan.axes[axis].extent.min(plan.axes[0].extent) < tile::LONG_ROW;
        let transposes = matches!(plan.kind(), Kind::Transpose { axis } if !short(axis));
        let bytes = if transposes || !stream { settings.tile_bytes } else { settings.small_bytes };
        let widest = dst_size.max(src_size).max(size_of::<f32>());
        let tiling = Tiling::new(plan, (bytes / widest).max(1));
        let start = || Converter::new(self, tiling.items(), stream, settings);
        // SAFETY: each tile is part of the plan, and no larger than the converter expects.
        tiling.run(threads, settings, start, |converter, tile, next| unsafe {
            converter.convert(tile, next)
        })
    }

    /// The scale and the bias at an index of the plan's varying axis.
    fn terms_at(&self, index: usize) -> (f64, f64) {
        self.affine.at(match self.varying {
            Some((axis, true)) => self.plan.axes[axis].extent - 1 - index,
            _ => index,
        })
    }

    fn uniform(&self, index: usize) -> Terms {
        let (scale, bias) = self.terms_at(index);
        Terms::Uniform { scale, bias }
    }
}
