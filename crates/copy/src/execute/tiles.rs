//! Runs a copy tile by tile.

use strided_core::Result;
use strided_core::host::Block;

use super::buffer::buffer_size;
use super::worker::Worker;
use crate::cpu::Cpu;
use crate::plan::Plan;
use crate::strategy::Tiles;
use crate::tiling::{Tile, Tiling, source_order};

/// # Safety
/// The plan's memory is valid, its sides share no byte, and the tiles were chosen for it.
pub unsafe fn run(plan: &Plan, tiles: &Tiles, threads: usize, cpu: &Cpu) -> Result<()> {
    let plan = tiles.units(plan);
    let tiling = Tiling::new(&plan, tiles.size);
    let room = buffer_size(tiling.items() * plan.itemsize);
    let start = || {
        let scratch = |wanted: bool| wanted.then(|| Block::new(room, false)).transpose();
        Ok(Copier {
            worker: Worker::new(cpu),
            packed: scratch(tiles.packs)?,
            buffer: scratch(tiles.buffers)?,
            tiles,
        })
    };
    // SAFETY: each tile is part of the plan, and fits the scratch memory.
    tiling
        .run(threads, plan.bytes(), start, |copier, tile, next| unsafe { copier.copy(tile, next) })
}

/// One thread's means of copying tiles.
struct Copier<'a> {
    worker: Worker<'a>,
    packed: Option<Block>,
    buffer: Option<Block>,
    tiles: &'a Tiles,
}

impl Copier<'_> {
    unsafe fn copy(&mut self, tile: &Tile, next: Option<&Plan>) {
        let (worker, stores, mut rest) = (&mut self.worker, self.tiles.stores, tile.plan.clone());
        // SAFETY: each step stays within the tile and its own scratch memory.
        unsafe {
            if let Some(packed) = &self.packed {
                let (address, order) = (packed.as_ptr() as usize, source_order(&rest));
                worker.copy(&rest.split_source(address, rest.itemsize, order));
            }
            match &self.buffer {
                Some(buffer) => {
                    worker.buffered(&mut rest, buffer.as_ptr(), stores, next, |worker, rest| {
                        worker.copy(rest.simplify())
                    })
                }
                None => worker.store(rest.simplify(), stores, next),
            }
        }
    }
}
