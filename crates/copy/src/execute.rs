//! Chooses how a plan runs: at once, through a saved source, or tile by tile.

use strided_core::Result;
use strided_core::host::Block;

use crate::Job;
#[cfg(vectors)]
use crate::kernels::Strips;
use crate::kernels::{Kernels, buffer_size, suits_word_streams};
use crate::plan::{Axis, Kind, Plan};
use crate::settings::{Route, Settings};
use crate::tiling::{Tile, Tiling, source_order};

/// Longer items are tiled as rows of bytes.
const LONG_ITEM: usize = 1024;

/// See [`crate::copy`].
#[inline]
pub unsafe fn copy(job: &Job, itemsize: usize, settings: &Settings) -> Result<()> {
    let mut plan = Plan::single(job.dst as usize, job.src as usize, itemsize);
    plan.adopt(job);
    // SAFETY: the plan addresses the job's elements.
    unsafe { if plan.overlaps() { run_overlapping(&plan, settings) } else { run(&plan, settings) } }
}

/// # Safety
/// The plan's memory is valid.
#[cold]
unsafe fn run_overlapping(plan: &Plan, settings: &Settings) -> Result<()> {
    if plan.is_identity() {
        return Ok(());
    }
    if plan.kind() == Kind::Memcpy {
        // SAFETY: both runs are valid, and `copy` allows overlap.
        unsafe { std::ptr::copy(plan.src as *const u8, plan.dst as *mut u8, plan.itemsize) };
        return Ok(());
    }
    settings.reach(Route::Staged);
    let saved = Block::new(plan.staging_size(), false)?;
    // SAFETY: the block has the size that the steps need, and overlaps neither side.
    plan.staged(saved.as_ptr() as usize).iter().try_for_each(|step| unsafe { run(step, settings) })
}

/// # Safety
/// The plan's memory is valid, and its sides share no byte.
#[inline]
pub unsafe fn run(plan: &Plan, settings: &Settings) -> Result<()> {
    // SAFETY: the caller's duties are the same.
    unsafe {
        if plan.bytes() > settings.small_bytes {
            return run_large(plan, settings);
        }
        Kernels::new(settings).copy(plan);
    }
    Ok(())
}

/// # Safety
/// As for [`run`].
#[inline(never)]
unsafe fn run_large(plan: &Plan, settings: &Settings) -> Result<()> {
    let (bytes, size, kind) = (plan.bytes(), plan.itemsize, plan.kind());
    let threads = settings.threads_for(bytes);
    let dense = plan.axes.first().is_some_and(|axis| axis.dst as usize == size);
    let long = size >= LONG_ITEM.min(settings.small_bytes) || kind == Kind::Memcpy;
    let stream = settings.streams(bytes) && (dense || long);
    let in_order = long || plan.axes.len() == 1;
    if threads == 1 && !stream && in_order {
        // SAFETY: the caller's duties are the same.
        unsafe { Kernels::new(settings).copy(plan) };
        return Ok(());
    }
    #[cfg(vectors)]
    if let Kind::Transpose { axis } = kind
        && stream
        && dense
        && let Some(strips) = Strips::of(plan, axis, threads, settings)
    {
        settings.reach(Route::Strips);
        // SAFETY: the caller's duties are the same, and only the vector kernels stream.
        unsafe { strips.copy(threads) };
        return Ok(());
    }
    settings.reach(Route::Tiled);
    let mut plan = plan.clone();
    if long {
        plan.axes.insert(0, Axis { extent: size, dst: 1, src: 1 });
        plan.itemsize = 1;
    }
    let across = match kind {
        Kind::Transpose { axis } if !long => Some(plan.axes[axis]),
        _ => None,
    };
    let fills = stream && plan.axes[0].src == 0;
    let tile_bytes = if fills { settings.small_bytes / 2 } else { settings.tile_bytes };
    let tiling = Tiling::new(&plan, (tile_bytes / plan.itemsize).max(1));
    let kernels = Kernels::new(settings);
    let pack = dense && across.is_some_and(|axis| kernels.wants_packed(size, axis));
    // A buffer costs a pass, and repays it only where the writes would jump about in cold memory.
    let jumps = |across: Axis| tiling.scatters() || pack || across.src.unsigned_abs() == size;
    let scatters = across.is_some_and(jumps) && bytes > 2 * settings.tile_bytes;
    let streams_items = stream && suits_word_streams(&plan, tiling.dst_run() * size);
    let buffer = dense && !long && !streams_items && (scatters || fills);
    let room = buffer_size(tiling.items() * plan.itemsize);
    let start = || {
        let scratch = |wanted: bool| wanted.then(|| Block::new(room, false)).transpose();
        Ok(Copier {
            kernels: Kernels::new(settings),
            packed: scratch(pack)?,
            buffer: scratch(buffer)?,
            stream,
        })
    };
    // SAFETY: each tile is part of the plan, and fits the scratch memory.
    tiling.run(threads, settings, start, |copier, tile, next| unsafe { copier.copy(tile, next) })
}

/// One thread's means of copying tiles.
struct Copier<'a> {
    kernels: Kernels<'a>,
    /// Where the source is first packed in its own order, as vector transposes need dense rows.
    packed: Option<Block>,
    /// Where a tile is assembled, so that it can be written out in whole runs.
    buffer: Option<Block>,
    stream: bool,
}

impl Copier<'_> {
    unsafe fn copy(&mut self, tile: &Tile, next: Option<&Plan>) {
        let (kernels, mut rest) = (&mut self.kernels, tile.plan.clone());
        // SAFETY: each step stays within the tile and its own scratch memory.
        unsafe {
            if let Some(packed) = &self.packed {
                kernels.settings.reach(Route::Packed);
                let (address, order) = (packed.as_ptr() as usize, source_order(&rest));
                kernels.copy(&rest.split_source(address, rest.itemsize, order));
            }
            match &self.buffer {
                Some(buffer) => kernels.buffered(
                    &mut rest,
                    buffer.as_ptr(),
                    self.stream,
                    next,
                    |kernels, rest| kernels.copy(rest.simplify()),
                ),
                None if self.stream => kernels.stream(rest.simplify(), next),
                None => kernels.copy(rest.simplify()),
            }
        }
    }
}
