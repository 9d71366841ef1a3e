/** Converts single bytes, such as the channels of a picture, by looking each up in a table. */

import type { Work } from '../../contract.js';
import { eachPosition, loopsOf, type Plan, partOf, type Row, rowOf, tilesOf } from '../plan.js';
import type { Side } from '../side.js';
import { channelsOf, toPlanes } from './planes.js';

/** One for each channel. */
export const MOST_TABLES = 4;

const TILE_ITEMS = 2 ** 16;

/** One row, into values of `size` bytes. */
function values(
  dst: DataView,
  to: number,
  src: DataView,
  from: number,
  row: Row,
  table: Int32Array,
  size: number,
): void {
  const { count, toStep, step } = row;
  for (let left = count; left > 0; left--, to += toStep, from += step) {
    const bits = table[src.getUint8(from)];
    if (size === 4) dst.setInt32(to, bits, true);
    else if (size === 2) dst.setUint16(to, bits, true);
    else dst.setUint8(to, bits);
  }
}

/** Runs a plan whose source has single bytes. `tables` has 256 values for each of its terms. */
export function* lookUp(dst: Side, src: Side, plan: Plan, tables: Int32Array): Work {
  const channels = channelsOf(dst, src, plan);
  if (channels >= 0) return yield* toPlanes(dst, src, plan, channels, tables);
  const varying = plan.axes.findIndex(({ term }) => term !== 0);
  for (const tile of tilesOf(plan, TILE_ITEMS)) {
    for (let each = 0; each < (tile.axes[varying]?.extent ?? 1); each++) {
      const part = varying < 0 ? tile : partOf(tile, varying, each, 1);
      const table = tables.subarray(256 * part.term);
      const [axis, outer] = loopsOf(part.axes);
      const row = rowOf(axis);
      eachPosition(outer, part.dst, part.src, (to, from) =>
        values(dst.memory.data, to, src.memory.data, from, row, table, dst.itemsize),
      );
    }
    yield;
  }
}
