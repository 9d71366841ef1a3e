/** Copies tiles in and out of the module's memory, since it cannot address a typed array. */

import type { Memory } from '../memory.js';
import { moverOf } from '../move.js';
import { type Axis, eachPosition, ONCE, type Plan } from '../plan.js';
import type { Mover } from '../rows.js';
import { type Instance, otherThan } from './instance.js';
import type { Strategy } from './strategy.js';
import { KEPT_RUN } from './tiling.js';

/** The runs of one side of a tile, as a plan whose other side is the module's memory. */
function runsOf({ axes, tiling }: Strategy, side: 'dst' | 'src'): Plan {
  const { outer, steps } = tiling[side];
  const runs = outer.map((at): Axis => {
    const dst = side === 'dst' ? axes[at].dst : steps[at];
    const src = side === 'src' ? axes[at].src : steps[at];
    return { extent: tiling.extents[at], dst, src, term: 0 };
  });
  return { dst: 0, src: 0, term: 0, axes: runs.length > 0 ? runs : [ONCE] };
}

/** From the source's lowest run to `own`, the module's memory. */
export function moverIn(own: Memory, src: Memory, strategy: Strategy): Mover {
  const { run, outer } = strategy.tiling.src;
  if (outer.length > 0 || src.isShared) return moverOf(own, src, runsOf(strategy, 'src'), run);
  return (to, from) => own.bytes.set(new Uint8Array(src.buffer, src.start + from, run), to);
}

/** A view of each run of a finished tile, and its offset in the destination. */
interface Views {
  readonly strategy: Strategy;
  readonly views: readonly Uint8Array[];
  readonly offsets: readonly number[];
}

/** Making a view takes longer than copying a short run, and all of a strategy's tiles end in one place. */
let kept: Views | undefined;

function viewsOf(own: Memory, from: number, strategy: Strategy): Views {
  if (kept?.strategy === strategy) return kept;
  const [views, offsets]: [Uint8Array[], number[]] = [[], []];
  eachPosition(runsOf(strategy, 'dst').axes, 0, from, (offset, start) => {
    offsets.push(offset);
    views.push(new Uint8Array(own.buffer, start, strategy.tiling.dst.run));
  });
  kept = { strategy, views, offsets };
  return kept;
}

/** The bytes of the destination that are spread into at a time, which stay in the nearest cache. */
const SPREAD_BYTES = 2 ** 14;

/**
 * Reads the destination in, puts the runs among its other bytes, and writes it all back. That cannot
 * be seen in memory that is not shared, since no other code runs in between.
 */
function spreader(dst: Memory, { kernels, memory }: Instance, strategy: Strategy): Mover {
  const { run } = strategy.tiling.dst;
  const [{ extent, dst: pitch }, ...outer] = runsOf(strategy, 'dst').axes;
  return (toFirst, tile) =>
    eachPosition(outer, toFirst, tile, (to, from) => {
      for (let done = 0; done < extent; done += SPREAD_BYTES / pitch) {
        const count = Math.min(SPREAD_BYTES / pitch, extent - done);
        const [start, area, length] = [
          to + done * pitch,
          otherThan(tile),
          (count - 1) * pitch + run,
        ];
        memory.bytes.set(new Uint8Array(dst.buffer, dst.start + start, length), area);
        kernels.spread(area, from + done * run, count, run, pitch);
        dst.bytes.set(new Uint8Array(memory.buffer, area, length), start);
      }
    });
}

/** From the module's memory to the destination. */
export function moverOut(dst: Memory, module: Instance, strategy: Strategy): Mover {
  const [own, { run }] = [module.memory, strategy.tiling.dst];
  if (strategy.tiling.spreads && !dst.isShared) return spreader(dst, module, strategy);
  if (run < KEPT_RUN || dst.isShared) return moverOf(dst, own, runsOf(strategy, 'dst'), run);
  const { bytes } = dst;
  return (to, from) => {
    const { views, offsets } = viewsOf(own, from, strategy);
    for (let at = 0; at < views.length; at++) bytes.set(views[at], to + offsets[at]);
  };
}
