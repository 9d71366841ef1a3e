/** Moves a plan's items as they are. Its sides share no byte, and only the destination's items are written. */

import { asSmallInteger } from '../small-integer.js';
import type { Memory } from './memory.js';
import { eachPosition, loopsOf, ONCE, type Plan, partOf, rowOf } from './plan.js';
import { costOfRun, isRepeated, LONG_RUN, type Mover, moverOfRows } from './rows.js';
import { transposeBytes, transposeHalfWords } from './squares.js';

/** The bytes at the start of a plan that are contiguous on both sides. */
export function runOf({ axes: [{ extent, dst, src }] }: Plan, itemsize: number): number {
  return dst === itemsize && src === itemsize ? extent * itemsize : itemsize;
}

/** About the nanoseconds that {@link move} takes for each of a plan's items. */
export function costOf(plan: Plan, itemsize: number): number {
  const run = runOf(plan, itemsize);
  const [row, [down = ONCE]] = loopsOf(run === itemsize ? plan.axes : plan.axes.slice(1));
  // Doubling takes about six calls of memcpy more than one copy would.
  if (isRepeated(row, run)) {
    const bytes = run * row.extent;
    return ((costOfRun(bytes) + 6 * costOfRun(LONG_RUN)) * itemsize) / bytes;
  }
  const starting = (2 + 12 / down.extent) / row.extent;
  // Short items that are far apart each come from a line of their own, and go in small tiles.
  const fetching = run <= 8 && Math.abs(row.src) >= 64 ? run / 10 : 0;
  return ((costOfRun(run) + starting + fetching) * itemsize) / run;
}

/** A function that copies the plan's items row by row, from any two offsets. */
export function moverOf(dst: Memory, src: Memory, plan: Plan, itemsize: number): Mover {
  const size = asSmallInteger(runOf(plan, itemsize));
  const [row, outer] = loopsOf(size === itemsize ? plan.axes : plan.axes.slice(1));
  const visit = moverOfRows(dst, src, row, outer[0] ?? ONCE, size);
  if (outer.length <= 1) return visit;
  const others = outer.slice(1);
  return (to, from) => eachPosition(others, to, from, visit);
}

/** Transposes in squares of a word a side. The source is dense along `across`, and the destination along axis 0. */
function moveSquares(dst: Memory, src: Memory, plan: Plan, across: number, itemsize: number): void {
  const side = 4 / itemsize;
  let inside = plan;
  for (const at of [0, across]) {
    const { extent } = inside.axes[at];
    const spare = extent % side;
    const edge = partOf(inside, at, extent - spare, spare);
    if (spare > 0) moverOf(dst, src, edge, itemsize)(edge.dst, edge.src);
    inside = partOf(inside, at, 0, extent - spare);
  }
  const { extent, dst: apart } = inside.axes[across];
  const squares = { extent: extent / side, dst: side * apart, src: 4, term: 0 };
  const [row, pitch] = [rowOf(inside.axes[0]), asSmallInteger(apart)];
  const transpose = itemsize === 1 ? transposeBytes : transposeHalfWords;
  eachPosition(inside.axes.with(across, squares).slice(1), plan.dst, plan.src, (to, from) =>
    transpose(dst.data, to, src.data, from, row, pitch),
  );
}

/** Copies the plan's items. */
export function move(dst: Memory, src: Memory, plan: Plan, itemsize: number): void {
  const { axes } = plan;
  const hasRows = itemsize <= 2 && axes[0].dst === itemsize && axes[0].extent >= 16;
  const across = hasRows ? axes.findIndex((axis) => axis.src === itemsize && axis.extent >= 4) : -1;
  if (across > 0) moveSquares(dst, src, plan, across, itemsize);
  else moverOf(dst, src, plan, itemsize)(plan.dst, plan.src);
}
