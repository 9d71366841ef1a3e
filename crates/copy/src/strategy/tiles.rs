//! Chooses the tiles of a copy that is neither small nor a plain transpose.

use super::stores::Stores;
use crate::cpu::Cpu;
use crate::isa::Isa;
use crate::kernels::stream::suits_words;
use crate::plan::{Axis, Kind, Plan};
use crate::tiling::Tiling;

/// Longer items are tiled as rows of bytes.
const LONG_ITEM: usize = 1024;

/// How a copy runs tile by tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiles {
    /// Whether a tile may end within an item.
    pub cuts_items: bool,
    /// The most items in a tile, or bytes if it cuts them.
    pub size: usize,
    /// Whether a tile's source is first packed in its own order, as transposes need dense rows.
    pub packs: bool,
    /// Whether a tile is assembled aside, so that it can be written out in whole runs.
    pub buffers: bool,
    pub stores: Stores,
}

pub fn has_long_items(plan: &Plan, cpu: &Cpu) -> bool {
    plan.itemsize >= LONG_ITEM.min(cpu.caches.first) || plan.axes.is_empty()
}

impl Tiles {
    pub fn choose(plan: &Plan, stores: Stores, cpu: &Cpu) -> Self {
        let size = plan.itemsize;
        let plain = Self {
            cuts_items: false,
            size: cpu.tile_bytes(plan.bytes()),
            packs: false,
            buffers: false,
            stores,
        };
        if has_long_items(plan, cpu) {
            return Self { cuts_items: true, ..plain };
        }
        let mut tiles = Self { size: (plain.size / size).max(1), ..plain };
        if plan.axes[0].dst as usize != size {
            return Self { stores: Stores::Cached, ..tiles };
        }
        let streams = stores == Stores::Streamed;
        let fills = streams && plan.axes[0].src == 0;
        if fills {
            tiles.size = (cpu.caches.first / 2 / size).max(1);
        }
        let is_dense_across = match plan.kind() {
            Kind::Transpose { axis } => Some(plan.axes[axis].src.unsigned_abs() == size),
            _ => None,
        };
        tiles.packs =
            is_dense_across == Some(false) && cpu.isa != Isa::Portable && matches!(size, 1 | 2 | 4);
        // A buffer costs a pass, and repays it only where the writes would jump about in cold memory.
        if !streams && cpu.holds(2 * plan.bytes()) {
            return tiles;
        }
        let tiling = Tiling::new(plan, tiles.size);
        let jumps =
            is_dense_across.is_some_and(|is_dense| is_dense || tiles.packs || tiling.scatters());
        let streams_items = streams && suits_words(plan, tiling.dst_run() * size);
        Self { buffers: !streams_items && (jumps || fills), ..tiles }
    }

    /// The plan whose items the tiles count.
    pub fn units(&self, plan: &Plan) -> Plan {
        let mut units = plan.clone();
        if self.cuts_items {
            units.axes.insert(0, Axis { extent: plan.itemsize, dst: 1, src: 1 });
            units.itemsize = 1;
        }
        units
    }
}
