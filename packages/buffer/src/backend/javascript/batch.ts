/** Many copies into boxes of one destination, as `concat` and `stack` make them. */

import type { Batch, CopySettings, Work } from '../contract.js';
import { copyApart, keptApart } from './copy.js';
import { broadcast, type Side, within } from './side.js';

/** Calls for one copy: the box, the number of its source, and its settings. */
function* partsOf(
  { boxes, axis, settings }: Batch,
  dst: Side,
): Generator<[box: Side, source: number, settings: CopySettings]> {
  const ndim = dst.shape.length;
  for (let at = 0, source = 0; at < boxes.length; at += 2 * ndim + 2) {
    const start = dst.shape.map((_, each) => boxes[at + 2 * each]);
    const shape = dst.shape.map((_, each) => boxes[at + 2 * each + 1]);
    for (let left = boxes[at + 2 * ndim + 1]; left > 0; left--, start[axis] += shape[axis])
      yield [within(dst, { start, shape }), source++, settings[boxes[at + 2 * ndim]]];
  }
}

/** `dst` and `sources` are those of the batch. */
export function* copyParts(batch: Batch, dst: Side, sources: readonly Side[]): Work {
  const apart: Side[] = [];
  for (const src of sources) apart.push(yield* keptApart(src, dst));
  for (const [box, source, settings] of partsOf(batch, dst))
    yield* copyApart(box, broadcast(apart[source], box.shape), settings);
}
