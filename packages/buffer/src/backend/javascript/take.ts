/** Copies the rows that a list of indices picks along one axis. */

import { newBytes, StridedError } from '@strided/layout/internal';
import type { ScalarType, Take, Work } from '../contract.js';
import { settingsWithin } from '../settings.js';
import { FLOAT64 } from './casts/chain.js';
import { copyApart, keptApart } from './copy.js';
import { Memory } from './memory.js';
import { moverOf } from './move.js';
import { eachPosition, planOf } from './plan.js';
import { type Box, denseSide, type Side, sideOf, volumeOf, within } from './side.js';
import { finish } from './work.js';

/** Rows are picked this many bytes at a time, and stay in the cache if they have further to go. */
const PIECE_BYTES = 2 ** 18;

/** The exact index at a position in C order, for a message. */
function indexAt(indices: Side, type: ScalarType, position: number): bigint {
  const wide = denseSide(indices.shape, 8);
  const dst = { ...type, bits: 64, swapped: false };
  const conversion = { dst, src: type, rounds: false, axis: 0, scale: [], bias: [] };
  finish(copyApart(wide, indices, { conversion }));
  const { data } = wide.memory;
  return type.code === 0
    ? data.getBigInt64(8 * position, true)
    : data.getBigUint64(8 * position, true);
}

/** The indices in C order, counted from the start. Throws if one is out of range. */
export function checkedPositions({ src, axis, indices, indexType }: Take): Float64Array {
  const given = sideOf(indices);
  const wide = denseSide(given.shape, 8);
  const conversion = { dst: FLOAT64, src: indexType, rounds: false, axis: 0, scale: [], bias: [] };
  finish(copyApart(wide, given, { conversion }));
  const positions = new Float64Array(wide.memory.bytes.buffer);
  const extent = src.layout.shape[axis];
  for (let at = 0; at < positions.length; at++) {
    if (positions[at] < 0) positions[at] += extent;
    if (positions[at] >= 0 && positions[at] < extent) continue;
    throw new StridedError(
      'ERR_BOUNDS',
      `index ${indexAt(given, indexType, at)}, at position ${at}, is outside axis ${axis} of ` +
        `extent ${extent}`,
    );
  }
  return positions;
}

/** Boxes of at most `most` elements, or of one, which follow each other in C order. */
function* boxesOf(box: Box, most: number, axis = 0): Generator<Box> {
  const { start, shape } = box;
  if (axis === shape.length || volumeOf(shape) <= most) {
    yield box;
    return;
  }
  const step = Math.max(Math.floor(most / volumeOf(shape.slice(axis + 1))), 1);
  for (let at = 0; at < shape[axis]; at += step) {
    const extent = Math.min(step, shape[axis] - at);
    yield* boxesOf(
      { start: start.with(axis, at), shape: shape.with(axis, extent) },
      most,
      axis + 1,
    );
  }
}

/** Fills the dense `dst` with the rows of `src` at `positions`. */
function pick(dst: Side, src: Side, axis: number, positions: Float64Array): void {
  const stride = src.strides[axis];
  const [before, after] = [src.shape.slice(0, axis), src.shape.slice(axis + 1)];
  const row = denseSide(after, src.itemsize, dst.memory);
  const rowBytes = volumeOf(after) * src.itemsize;
  const rowPlan = planOf(row, { ...src, strides: src.strides.slice(axis + 1) });
  const moveRow = moverOf(dst.memory, src.memory, rowPlan, src.itemsize);
  const { axes } = planOf({ ...dst, shape: before }, src);
  eachPosition(axes, dst.offset, src.offset, (to, from) => {
    for (let at = 0; at < positions.length; at++)
      moveRow(to + at * rowBytes, from + positions[at] * stride);
  });
}

/** `dst` and `table` are those of the job, and `positions` its checked indices. */
export function* take(job: Take, dst: Side, table: Side, positions: Float64Array): Work {
  const { axis, indices, settings } = job;
  if (volumeOf(dst.shape) === 0) return;
  const src = yield* keptApart(table, dst);
  const { shape: indexShape, ndim } = indices.layout;
  const isDirect = !settings.conversion && !settings.parts && job.dst.layout.isContiguousC;
  const most = Math.ceil(PIECE_BYTES / src.itemsize);
  const room = isDirect ? 0 : Math.min(most, volumeOf(dst.shape)) * src.itemsize;
  const spare = new Memory(newBytes(room));
  for (const box of boxesOf({ start: dst.shape.map(() => 0), shape: dst.shape }, most)) {
    const { start, shape } = box;
    const first = indexShape.reduce((sum, extent, each) => sum * extent + start[axis + each], 0);
    const count = volumeOf(shape.slice(axis, axis + ndim));
    const from = within(src, {
      start: start.toSpliced(axis, ndim, 0),
      shape: shape.toSpliced(axis, ndim, src.shape[axis]),
    });
    const to = within(dst, box);
    const picked = isDirect ? to : denseSide(shape, src.itemsize, spare);
    pick(picked, from, axis, positions.subarray(first, first + count));
    if (isDirect) yield;
    else yield* copyApart(to, picked, settingsWithin(settings, start, shape) ?? settings);
  }
}
