//! Lays a tile out in scratch memory, in the order of its destination.

use crate::lanes::CACHE_LINE;
use crate::plan::{Axis, Plan};

/// Runs this far apart compete for the same few cache sets.
const CONFLICT: usize = 4 * CACHE_LINE;

/// The scratch that [`split_destination`] needs for a tile of `bytes`.
pub fn buffer_size(bytes: usize) -> usize {
    (bytes + bytes / CONFLICT * CACHE_LINE).next_multiple_of(CACHE_LINE)
}

/// Points `tile` at a buffer, and returns the copy that empties the buffer.
pub fn split_destination(tile: &mut Plan, buffer: usize) -> Plan {
    let size = tile.itemsize;
    let mut out = Plan::single(tile.dst, buffer, size);
    tile.dst = buffer;
    let (mut step, mut first_run) = (size, true);
    for axis in tile.axes.iter_mut().filter(|axis| axis.extent > 1) {
        if first_run && axis.dst as usize != step {
            first_run = false;
            step += if step.is_multiple_of(CONFLICT) { CACHE_LINE } else { 0 };
        }
        out.axes.push(Axis { src: step as isize, ..*axis });
        axis.dst = step as isize;
        step *= axis.extent;
    }
    out.simplify();
    out
}
