//! Decides how a cast runs, from its plan and a description of the CPU.

use super::chain::Chain;
use super::conversion::Conversion;
use super::tile::LONG_ROW;
use crate::cpu::Cpu;
use crate::kernels::transpose::Panels;
use crate::plan::{Kind, Plan};
use crate::strategy::Stores;
use crate::strategy::panels::{self, Source};
use crate::tiling::source_order;

/// The strategy of a cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Both sides are one dense run, which the calling thread converts.
    Row,
    /// A transpose that converts in registers.
    Panels { panels: Panels, threads: usize },
    /// In tiles of this many items, which are gathered and scattered only if their rows are short.
    /// A cast that narrows `converts_first`, if its source has long rows, so as to move fewer bytes.
    Tiles { items: usize, converts_first: bool, stores: Stores, threads: usize },
}

impl Method {
    /// The fastest, for a conversion whose sides share no byte.
    #[inline]
    pub fn choose(conversion: &Conversion, cpu: &Cpu) -> Self {
        let (plan, &Chain { dst_size, src_size, .. }) = (&conversion.plan, &conversion.chain);
        let threads = cpu.threads_for(conversion.bytes());
        let dense = plan.axes.first().is_none_or(|axis| axis.dst as usize == dst_size);
        let scatters = matches!(plan.kind(), Kind::Transpose { .. });
        let stores = match dense {
            true => Stores::choose(2 * conversion.bytes(), scatters, threads, cpu),
            false => Stores::Cached,
        };
        let is_row =
            plan.axes.len() <= 1 && plan.axes.iter().all(|axis| axis.src == src_size as isize);
        if dense
            && is_row
            && threads == 1
            && stores != Stores::Streamed
            && conversion.varying.is_none()
        {
            return Self::Row;
        }
        let with = |stores| Self::panels(conversion, stores, cpu);
        match panels::fastest(stores, 2 * conversion.bytes(), threads, cpu, with) {
            Some(panels) => Self::Panels { panels, threads },
            None => Self::by_tiles(conversion, stores, cpu),
        }
    }

    fn panels(conversion: &Conversion, stores: Stores, cpu: &Cpu) -> Option<Panels> {
        let (plan, chain) = (&conversion.plan, &conversion.chain);
        let (cast, threads) = (chain.cast?, cpu.threads_for(conversion.bytes()));
        let axis = plan.axes.iter().position(|axis| axis.src.unsigned_abs() == chain.src_size);
        let source = Source {
            across: axis.filter(|&axis| axis > 0)?,
            size: chain.src_size,
            cast: Some(cast),
        };
        panels::choose(plan, source, stores, threads, cpu)
    }

    fn by_tiles(conversion: &Conversion, stores: Stores, cpu: &Cpu) -> Self {
        let (plan, &Chain { dst_size, src_size, .. }) = (&conversion.plan, &conversion.chain);
        let short = |axis: usize| plan.axes[axis].extent.min(plan.axes[0].extent) < LONG_ROW;
        let transposes = matches!(plan.kind(), Kind::Transpose { axis } if !short(axis));
        let reorders = plan.axes.first().is_some_and(|axis| axis.src != src_size as isize);
        let converts_first =
            dst_size < src_size && reorders && source_row(plan, src_size) >= LONG_ROW;
        let is_buffered = stores == Stores::Streamed && !transposes && !converts_first;
        let bytes =
            if is_buffered { cpu.caches.first / 2 } else { cpu.tile_bytes(conversion.bytes()) };
        let widest = dst_size.max(src_size).max(size_of::<f32>());
        let threads = cpu.threads_for(conversion.bytes());
        Self::Tiles { items: (bytes / widest).max(1), converts_first, stores, threads }
    }

    /// Like [`crate::strategy::Strategy::alternatives`].
    pub fn alternatives(conversion: &Conversion, cpu: &Cpu) -> Vec<(String, Self)> {
        let threads = cpu.threads_for(conversion.bytes());
        let with = |stores: Stores| {
            let panels = Self::panels(conversion, stores, cpu)
                .map(|panels| (stores.name("panels"), Self::Panels { panels, threads }));
            panels
                .into_iter()
                .chain([(stores.name("tiles"), Self::by_tiles(conversion, stores, cpu))])
        };
        Stores::all(cpu).flat_map(with).collect()
    }
}

/// The items in each dense, ascending run of a source; none if it is broadcast.
fn source_row(plan: &Plan, size: usize) -> usize {
    let order = source_order(plan);
    let axes = order.iter().map(|&index| plan.axes[index]);
    let row = axes.fold(
        1,
        |row, axis| if axis.src == (row * size) as isize { row * axis.extent } else { row },
    );
    if order.len() == plan.axes.len() { row } else { 0 }
}
