//! Decides how a copy runs. Everything here is a pure function of a plan and a description of the CPU.

mod kernel;
pub mod panels;
mod stores;
mod tiles;

pub use kernel::Kernel;
use panels::Source;
pub use stores::Stores;
pub use tiles::Tiles;

use crate::cpu::Cpu;
use crate::kernels::transpose::Panels;
use crate::plan::{Kind, Plan};

/// Items this long are streamed one after another, with no tiles.
const LONG_STREAMED_ITEM: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// One kernel runs it all, on the calling thread.
    Whole(Kernel),
    /// A transpose, which goes from memory to memory in panels.
    Panels { panels: Panels, threads: usize },
    /// Tile by tile, each with the kernel that suits it.
    Tiles { tiles: Tiles, threads: usize },
}

impl Strategy {
    /// The fastest, for a plan whose sides share no byte.
    #[inline]
    pub fn choose(plan: &Plan, cpu: &Cpu) -> Self {
        if plan.bytes() <= cpu.caches.first {
            return Self::Whole(Kernel::choose(plan, Stores::Cached, cpu));
        }
        Self::for_large(plan, cpu)
    }

    #[inline(never)]
    fn for_large(plan: &Plan, cpu: &Cpu) -> Self {
        let (bytes, threads) = (plan.bytes(), cpu.threads_for(plan.bytes()));
        let is_long = tiles::has_long_items(plan, cpu);
        let scatters = !is_long && matches!(plan.kind(), Kind::Transpose { .. });
        let stores = Stores::choose(bytes.saturating_mul(2), scatters, threads, cpu);
        let is_whole = match (stores, plan.kind()) {
            // Tiles fetch each other's source, which a short item cannot do for the next.
            (Stores::Streamed, _) => plan.itemsize >= LONG_STREAMED_ITEM || plan.axes.is_empty(),
            // A gather would cross the pixels once for each channel.
            (_, Kind::Interleave | Kind::Deinterleave { .. }) if !is_long => {
                Kernel::choose(plan, stores, cpu) != Kernel::Gather
            }
            (_, Kind::Gather) => is_long || plan.axes.len() == 1 || bytes <= cpu.caches.second / 2,
            _ => is_long,
        };
        if is_whole && threads == 1 {
            return Self::Whole(Kernel::choose(plan, stores, cpu));
        }
        let with = |stores| Self::panels(plan, stores, threads, cpu);
        match panels::fastest(stores, bytes.saturating_mul(2), threads, cpu, with) {
            Some(panels) => Self::Panels { panels, threads },
            None => Self::Tiles { tiles: Tiles::choose(plan, stores, cpu), threads },
        }
    }

    fn panels(plan: &Plan, stores: Stores, threads: usize, cpu: &Cpu) -> Option<Panels> {
        let Kind::Transpose { axis } = plan.kind() else { return None };
        let source = Source { across: axis, size: plan.itemsize, cast: None };
        panels::choose(plan, source, stores, threads, cpu)
    }

    /// Every strategy that can run the plan, with its name, to be tested or timed beside the chosen one.
    pub fn alternatives(plan: &Plan, cpu: &Cpu) -> Vec<(String, Self)> {
        let threads = cpu.threads_for(plan.bytes());
        let with = |stores: Stores| {
            let panels = Self::panels(plan, stores, threads, cpu);
            let all = [
                ("whole", Some(Self::Whole(Kernel::choose(plan, stores, cpu)))),
                ("panels", panels.map(|panels| Self::Panels { panels, threads })),
                ("tiles", Some(Self::Tiles { tiles: Tiles::choose(plan, stores, cpu), threads })),
            ];
            all.into_iter()
                .filter_map(move |(method, strategy)| Some((stores.name(method), strategy?)))
        };
        Stores::all(cpu).filter(|_| plan.bytes() > 0).flat_map(with).collect()
    }
}
