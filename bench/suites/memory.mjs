/** How far the copies raise the peak resident memory of a process that has done nothing else. */

import { namedCases, randomCases, roomFor, sourceOf } from '../lib/cases.mjs';
import { block, noise, shaped } from '../lib/memory.mjs';

const SIDE = 4096;

function peakGrowthDuring(work) {
  globalThis.gc();
  const before = process.memoryUsage.rss();
  work();
  return Math.max(0, process.resourceUsage().maxRSS * 1024 - before);
}

function run(quick) {
  const cases = [...namedCases(quick), ...randomCases(quick)];
  const room = Math.max(roomFor(cases), 4 * SIDE * SIDE);
  const [source, target] = [noise(room), block(room)];
  const pairs = cases.map((copy) => [
    shaped(target, copy.dtype, copy.layout.shape),
    sourceOf(copy, source),
  ]);
  const extraBytes = peakGrowthDuring(() => {
    for (const [dst, src] of pairs) dst.copyFrom(src);
  });

  // A figure near zero means something only if the same meter does see an allocation.
  const square = shaped(source, 'float32', [SIDE, SIDE]);
  const seen = peakGrowthDuring(() => square.copy().close());
  if (seen < 2 * SIDE * SIDE) throw new Error(`a copy into 64 MiB of new memory showed as ${seen}`);
  return { extraBytes };
}

/** All the copy cases, one after another. */
export function memoryJobs({ quick }) {
  return [{ id: 'memory/extra', suite: 'memory', name: 'extra memory', run: () => run(quick) }];
}
