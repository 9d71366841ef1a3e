//! Transposes items of 3, 5, 6 or 7 bytes, by padding them to 4 or 8 in registers.
//!
//! Loads and stores are 16 bytes wide, and so run a little past their items. They keep clear of the
//! last rows and columns, which a plain gather moves afterwards.

use super::lanes;
use super::transpose::transpose_lanes;
use crate::kernels::cursor::{Cursor, other_axes};
use crate::kernels::items;
use crate::plan::{Axis, Kind, Plan};

/// The rows and columns kept clear: two items cover any excess.
const MARGIN: usize = 2;

/// Smaller matrices do not repay the masks and the margins.
const SHORTEST: usize = 16;

/// Runs a plan with dense destination rows, if the source is dense along `across`.
pub unsafe fn copy(plan: &Plan, across: usize) -> bool {
    let (size, rows, mut columns) = (plan.itemsize, plan.axes[0], plan.axes[across]);
    let run = match size {
        _ if columns.src.unsigned_abs() != size || rows.extent.min(columns.extent) < SHORTEST => {
            return false;
        }
        3 => matrix::<4, 4>,
        5..8 => matrix::<8, 2>,
        _ => return false,
    };
    let mut plan = plan.clone();
    if columns.src < 0 {
        plan.advance(&columns, columns.extent - 1);
        (columns.dst, columns.src) = (-columns.dst, -columns.src);
        plan.axes[across] = columns;
    }
    let inside = |axis: Axis| Axis { extent: axis.extent - MARGIN, ..axis };
    let rest = other_axes(&plan, |index| index == 0 || index == across);
    // SAFETY: the excess of each load and store falls in the margins, which are the plan's items.
    unsafe {
        Cursor::start(&plan).each(&rest, &mut |at| run(at, inside(rows), inside(columns), size));
        for index in [0, across] {
            let mut margin = plan.clone();
            margin.advance(&plan.axes[index], plan.axes[index].extent - MARGIN);
            margin.axes[index].extent = MARGIN;
            items::copy(&margin, Kind::Transpose { axis: across });
        }
    }
    true
}

/// Moves blocks of `2 * LANE` rows and `LANE` columns, where `LANE` items of `WIDE` bytes make 16.
/// Rows ascend, so that each store covers the excess of the one before.
#[cfg_attr(target_arch = "x86_64", target_feature(enable = "avx2"))]
unsafe fn matrix<const WIDE: usize, const LANE: usize>(
    start: Cursor,
    rows: Axis,
    columns: Axis,
    size: usize,
) {
    let (mut pad, mut trim) = ([0_u8; 16], [0_u8; 16]);
    for (item, byte) in (0..LANE).flat_map(|item| (0..size).map(move |byte| (item, byte))) {
        let (narrow, wide) = (item * size + byte, item * WIDE + byte);
        (pad[wide], trim[narrow]) = (narrow as u8, wide as u8);
    }
    // SAFETY: the caller has the instructions.
    let (pad, trim) = unsafe { (lanes::both_lanes(&pad), lanes::both_lanes(&trim)) };
    let (last_row, last_column) = (rows.extent - 2 * LANE, columns.extent - LANE);
    for row in (0..rows.extent).step_by(2 * LANE) {
        let first = start.along(rows, row.min(last_row));
        // SAFETY: the block lies within the matrix, and its excess within the margins.
        let block = |top: Cursor| unsafe {
            let bottom = top.along(rows, LANE);
            let mut vectors = [pad; LANE];
            for (row, vector) in vectors.iter_mut().enumerate() {
                let bytes =
                    lanes::load_lanes(top.along(rows, row).src, bottom.along(rows, row).src);
                *vector = lanes::shuffle(bytes, pad);
            }
            vectors = transpose_lanes::<WIDE, LANE>(vectors, LANE);
            for (column, vector) in vectors.into_iter().enumerate() {
                let (low, high) = (top.along(columns, column), bottom.along(columns, column));
                lanes::store_lanes(low.dst, high.dst, lanes::shuffle(vector, trim));
            }
        };
        let mut at = first;
        for _ in 0..last_column.div_ceil(LANE) {
            block(at);
            at = at.along(columns, LANE);
        }
        block(first.along(columns, last_column));
    }
}
