/** How one side of a tile lies in the module's memory: as runs of its own bytes, end to end. */

import type { Axis } from '../plan.js';

/** The axes from the shortest stride to the longest, and the rest of what a side's packing needs. */
export interface Strides {
  readonly order: readonly number[];
  readonly strides: readonly number[];
  readonly itemsize: number;
  /** Whether a run may have gaps in it, which is so only for one that is read. */
  readonly hasGaps: boolean;
}

/** One side of a tile in the module's memory. */
export interface Packing {
  /** The bytes of one run, and of all. */
  readonly run: number;
  readonly bytes: number;
  /** How far into its run the tile's first element is. */
  readonly first: number;
  /** The stride of each axis in the module's memory. */
  readonly steps: readonly number[];
  /** The axes that lead from run to run. */
  readonly outer: readonly number[];
}

/** Copying a gap this long takes less than starting another run. */
const mostGapAfter = (run: number): number => Math.min(32 + run, 128);

/** One side of a plan's axes. */
export function stridesOf(axes: readonly Axis[], side: 'dst' | 'src', itemsize: number): Strides {
  const strides = axes.map((axis) => axis[side]);
  const order: number[] = [];
  for (let axis = 0; axis < strides.length; axis++) {
    let at = axis;
    for (; at > 0 && Math.abs(strides[order[at - 1]]) > Math.abs(strides[axis]); at--)
      order[at] = order[at - 1];
    order[at] = axis;
  }
  return { order, strides, itemsize, hasGaps: side === 'src' };
}

/** The packing of a tile with these extents. */
export function packingOf(side: Strides, extents: readonly number[]): Packing {
  const steps = extents.map(() => 0);
  const outer: number[] = [];
  let run = side.itemsize;
  let bytes = run;
  let first = 0;
  for (const axis of side.order) {
    const stride = side.strides[axis];
    if (extents[axis] === 1 || stride === 0) continue;
    const gap = Math.abs(stride) - run;
    if (outer.length === 0 && (side.hasGaps ? gap <= mostGapAfter(run) : stride === run)) {
      const reach = Math.abs(stride) * (extents[axis] - 1);
      if (stride < 0) first += reach;
      steps[axis] = stride;
      run += reach;
      bytes = run;
    } else {
      outer.push(axis);
      steps[axis] = bytes;
      bytes *= extents[axis];
    }
  }
  return { run, bytes, first, steps, outer };
}

/** Whether it has each of the tile's elements once, with nothing between them. */
export function isDense(side: Strides, extents: readonly number[], { steps }: Packing): boolean {
  let dense = side.itemsize;
  for (const axis of side.order) {
    if (extents[axis] > 1 && Math.abs(steps[axis]) !== dense) return false;
    dense *= extents[axis];
  }
  return true;
}
