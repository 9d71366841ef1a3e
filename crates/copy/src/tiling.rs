//! Cuts a plan into boxes that fit a cache, and shares them among threads.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use strided_core::Result;

use crate::plan::Plan;
use crate::pool;

/// A tile's runs are this much longer in the destination, where the ends of a run cost more.
const DST_RUN_RATIO: usize = 4;

/// The hardware prefetches for this many runs of memory at once, unaided.
pub const FEW_RUNS: usize = 4;

pub type Counts = SmallVec<[usize; 8]>;

/// A plan as a grid of tiles, numbered in the destination's order, or in the source's if
/// each tile scatters its writes anyway.
pub struct Tiling<'a> {
    plan: &'a Plan,
    /// The extents of a tile; those at the far edges may be smaller.
    extents: Counts,
    grid: Counts,
    /// The axes, from the one along which tile numbers change fastest.
    order: Counts,
}

/// A box of a plan.
pub struct Tile {
    /// The box as a copy. It keeps every axis of the whole, even those now of length 1.
    pub plan: Plan,
    /// Its first index along each axis.
    pub origin: Counts,
}

/// The axes along which the source moves, from its smallest stride to its largest.
pub fn source_order(plan: &Plan) -> Counts {
    let axes = plan.axes();
    let mut order: Counts = plan.read_axes().collect();
    order.sort_unstable_by_key(|&axis| axes[axis].src.unsigned_abs());
    order
}

impl<'a> Tiling<'a> {
    /// Tiles of at most `items`, shaped so that both sides are visited in long runs.
    pub fn new(plan: &'a Plan, items: usize) -> Self {
        let axes = plan.axes();
        let mut extents: Counts = axes.iter().map(|axis| axis.extent).collect();
        let by_source = source_order(plan);
        if let [extent] = &mut extents[..] {
            *extent = (*extent).min(1 << items.ilog2());
        } else if extents.iter().product::<usize>() > items {
            let orders = [(0..axes.len()).collect(), by_source.clone()];
            extents.fill(1);
            let (mut runs, mut open) = ([1, 1], [true, true]);
            while open != [false, false] {
                let side = usize::from(!open[0] || open[1] && runs[1] * DST_RUN_RATIO < runs[0]);
                runs[side] *= 2;
                let grown = lengthen(plan, &extents, &orders[side], runs[side]);
                let fits = grown.iter().product::<usize>() <= items;
                open[side] = fits && runs[side] < items;
                if fits {
                    extents = grown;
                }
            }
        }
        let grid = axes.iter().zip(&extents).map(|(axis, &tile)| axis.extent.div_ceil(tile));
        let mut tiling =
            Self { plan, grid: grid.collect(), extents, order: (0..axes.len()).collect() };
        if tiling.scatters() {
            tiling.order = by_source;
            tiling.order.extend((0..axes.len()).filter(|&axis| axes[axis].src == 0));
        }
        tiling
    }

    /// The items in each dense run of the largest tile's destination.
    pub fn dst_run(&self) -> usize {
        let axes = self.plan.axes.iter().zip(&self.extents);
        axes.fold(
            1,
            |run, (axis, extent)| {
                if axis.dst as usize == run * self.plan.itemsize { run * extent } else { run }
            },
        )
    }

    /// Whether a tile writes to more places than the hardware can follow.
    pub fn scatters(&self) -> bool {
        self.items() > FEW_RUNS * self.dst_run()
    }

    /// The items in the largest tile.
    pub fn items(&self) -> usize {
        self.extents.iter().product()
    }

    /// Visits every tile once, on up to `threads` threads, as `bytes` are worth. Each makes a worker with `start`, and
    /// passes it to `visit` with a tile and the one that will follow. Only the calling thread's failure to start is an error.
    pub fn run<Worker>(
        &self,
        threads: usize,
        bytes: usize,
        start: impl Fn() -> Result<Worker> + Sync,
        visit: impl Fn(&mut Worker, &Tile, Option<&Plan>) + Sync,
    ) -> Result<()> {
        let count: usize = self.grid.iter().product();
        let sweep = self.order.first().map_or(1, |&axis| self.grid[axis]);
        let work = |worker: &mut Worker,
                    thread: usize,
                    Range { start: first, end }: Range<usize>| {
            // Threads that sweep the destination in step would each clear the same fresh pages.
            let middle = match thread > 0 && self.scatters() {
                true => end.min(first + (thread * sweep / threads + sweep - first % sweep) % sweep),
                false => first,
            };
            for numbers in
                [middle..end, first..middle].into_iter().filter(|numbers| !numbers.is_empty())
            {
                self.walk(numbers, |tile, next| visit(worker, tile, next));
            }
        };
        pool::deal_to(count, threads, bytes, start()?, || start().ok(), work);
        Ok(())
    }

    fn walk(&self, numbers: Range<usize>, mut visit: impl FnMut(&Tile, Option<&Plan>)) {
        let blank = || Tile { plan: self.plan.clone(), origin: smallvec![0; self.grid.len()] };
        let (mut tile, mut next) = (&mut blank(), &mut blank());
        self.locate(numbers.start, next);
        for number in numbers.start + 1..=numbers.end {
            std::mem::swap(&mut tile, &mut next);
            if number < numbers.end {
                self.locate(number, next);
            }
            visit(tile, (number < numbers.end).then_some(&next.plan));
        }
    }

    fn locate(&self, mut number: usize, tile: &mut Tile) {
        (tile.plan.dst, tile.plan.src) = (self.plan.dst, self.plan.src);
        for &index in &self.order {
            let axis = self.plan.axes[index];
            let origin = number % self.grid[index] * self.extents[index];
            number /= self.grid[index];
            tile.origin[index] = origin;
            tile.plan.axes[index].extent = self.extents[index].min(axis.extent - origin);
            tile.plan.advance(&axis, origin);
        }
    }
}

/// Grows `extents` until the first axes of `order` hold about `run` items.
fn lengthen(plan: &Plan, extents: &Counts, order: &Counts, mut run: usize) -> Counts {
    let mut grown = Counts::from_slice(extents);
    for &axis in order {
        let (whole, wanted) = (plan.axes[axis].extent, run.next_power_of_two());
        // Taking a little more beats leaving a sliver.
        if whole > wanted + wanted / 2 {
            grown[axis] = grown[axis].max(wanted);
            break;
        }
        grown[axis] = whole;
        run = run.div_ceil(whole);
    }
    grown
}
