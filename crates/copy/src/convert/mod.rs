//! Copies that change the type of the elements.
//!
//! Each tile is gathered into the destination's order by the copy kernels, converted as dense rows,
//! and written out while it is still in the cache. So memory is crossed once.

mod affine;
mod chain;
mod conversion;
#[cfg(vectors)]
mod float16;
mod minifloat;
mod pass;
mod scalar;
mod steps;
mod tile;

pub use affine::Affine;
use chain::Chain;
use conversion::Conversion;
pub use minifloat::Specials;
pub use scalar::{Scalar, Type};
use strided_core::Result;
use strided_core::host::Block;
use tile::Converter;

use crate::kernels::Cursor;
use crate::plan::{Kind, Plan};
use crate::settings::{Route, Settings};
use crate::tiling::Tiling;
use crate::{Job, execute};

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
    unsafe { run(&Conversion { plan, chain, affine, varying }, settings) }
}

/// # Safety
/// The plan's memory is valid, and its sides share no byte.
unsafe fn run(conversion: &Conversion, settings: &Settings) -> Result<()> {
    let (plan, &Chain { dst_size, src_size, .. }) = (&conversion.plan, &conversion.chain);
    let count = plan.bytes() / dst_size;
    let threads = settings.threads_for(count * dst_size.max(src_size));
    let dense = plan.axes.first().is_none_or(|axis| axis.dst as usize == dst_size);
    let stream = dense && settings.streams(plan.bytes());
    let one_row =
        dense && plan.axes.len() <= 1 && plan.axes.iter().all(|axis| axis.src == src_size as isize);
    if one_row && threads == 1 && !stream && conversion.varying.is_none() {
        // SAFETY: both sides are dense runs of `count` values.
        unsafe { conversion.chain.run(Cursor::start(plan), count, conversion.uniform(0)) };
        return Ok(());
    }
    let short = |axis: usize| plan.axes[axis].extent.min(plan.axes[0].extent) < tile::LONG_ROW;
    let transposes = matches!(plan.kind(), Kind::Transpose { axis } if !short(axis));
    let bytes = if transposes || !stream { settings.tile_bytes } else { settings.small_bytes };
    let widest = dst_size.max(src_size).max(size_of::<f32>());
    let tiling = Tiling::new(plan, (bytes / widest).max(1));
    let start = || Converter::new(conversion, tiling.items(), stream, settings);
    // SAFETY: each tile is part of the plan, and no larger than the converter expects.
    tiling.run(threads, settings, start, |converter, tile, next| unsafe {
        converter.convert(tile, next)
    })
}
