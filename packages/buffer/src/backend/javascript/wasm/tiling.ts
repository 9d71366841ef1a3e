/** Chooses the shape of a copy's tiles, so that they fit the module and go in and out in few runs. */

import type { Axis } from '../plan.js';
import { costOfRun } from '../rows.js';
import { MOST_TERMS, TILE_BYTES } from './instance.js';
import { type Packing, packingOf, type Strides } from './packing.js';

/** A tile this small stays in the nearest caches. It is cut this far if that costs next to nothing. */
const SMALL_TILE_BYTES = 2 ** 16;

/** The nanoseconds that a tile takes beside its bytes. */
const TILE_COST = 120;

/** The nanoseconds that a kernel takes for each byte. */
const KERNEL_COST = 1 / 25;

/** The nanoseconds that it takes to pass in a scale and a bias. */
const TERM_COST = 6;

/** From this many bytes, a run leaves the module through a view that is made once. */
export const KEPT_RUN = 128;

/** How far apart the runs that `spread` writes may be, and how many repay its three calls. */
const SPREAD_PITCHES = [2, 4, 8, 16];
const FEWEST_SPREAD = 128;

/** The shape that all of a copy's tiles have. */
export interface Tiling {
  readonly extents: readonly number[];
  readonly count: number;
  readonly dst: Packing;
  readonly src: Packing;
  /** Whether the destination's runs are short and close enough for `spread` to write many at once. */
  readonly spreads: boolean;
  /** About the nanoseconds that each element takes. */
  readonly cost: number;
}

function tilingOf(
  axes: readonly Axis[],
  extents: readonly number[],
  dstSide: Strides,
  srcSide: Strides,
): Tiling {
  const [dst, src] = [packingOf(dstSide, extents), packingOf(srcSide, extents)];
  const count = dst.bytes / dstSide.itemsize;
  const [pitch, along] = [dstSide.strides[dst.outer[0]], extents[dst.outer[0]]];
  const spreads = SPREAD_PITCHES.includes(pitch) && along >= FEWEST_SPREAD;
  let out = dst.run < KEPT_RUN ? costOfRun(dst.run) : 22 + dst.run / 30;
  if (spreads) out = (2 * costOfRun(along * pitch)) / along + pitch * KERNEL_COST;
  const moving = (dst.bytes / dst.run) * out + (src.bytes / src.run) * costOfRun(src.run);
  let cost =
    TILE_COST + moving + count * KERNEL_COST * Math.max(dstSide.itemsize, srcSide.itemsize);
  cost += TERM_COST * (extents[axes.findIndex(({ term }) => term !== 0)] ?? 0);
  // Whole tiles are counted, since the last along an axis does some of the work again.
  for (let at = 0; at < axes.length; at++)
    cost *= Math.ceil(axes[at].extent / extents[at]) / axes[at].extent;
  return { extents, count, dst, src, spreads, cost };
}

/** Halves whichever axis costs least, until a tile fits. `widest` is the most bytes of a value. */
export function chooseTiling(
  axes: readonly Axis[],
  dst: Strides,
  src: Strides,
  widest: number,
): Tiling {
  const extents = axes.map(({ extent, term }) =>
    term === 0 ? extent : Math.ceil(extent / Math.ceil(extent / MOST_TERMS)),
  );
  for (let tiling = tilingOf(axes, extents, dst, src); ; ) {
    const bytes = Math.max(tiling.src.bytes, tiling.count * widest);
    if (bytes <= SMALL_TILE_BYTES || tiling.count === 1) return tiling;
    let best: Tiling | undefined;
    for (let at = axes.length - 1; at >= 0; at--) {
      const extent = tiling.extents[at];
      if (extent === 1) continue;
      const half = tilingOf(axes, tiling.extents.with(at, Math.ceil(extent / 2)), dst, src);
      if (best === undefined || half.cost < best.cost) best = half;
    }
    if (bytes <= TILE_BYTES && (best as Tiling).cost > 1.07 * tiling.cost) return tiling;
    tiling = best as Tiling;
  }
}
