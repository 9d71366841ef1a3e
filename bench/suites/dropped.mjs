/** Loops that drop their results, beside the same loops with `close()`. */

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { scratchDirectory } from '../../scripts/lib/scratch.mjs';
import { summarise } from '../lib/race.mjs';

const script = fileURLToPath(new URL('../lib/drop-results.mjs', import.meta.url));

/** The two loops take turns. Each has a new process, with none of Node's flags. */
function run(way, count, rounds) {
  const path = join(scratchDirectory(), 'result.npy');
  const loops = { dropped: [], closed: [] };
  for (let round = 0; round < rounds; round++) {
    for (const [ending, own] of Object.entries(loops)) {
      own.push(JSON.parse(execFileSync(process.execPath, [script, way, ending, count, path])));
    }
  }
  const timingOf = (own) => summarise(own.map(({ ns }) => ns));
  return {
    timings: { dropped: timingOf(loops.dropped), closed: timingOf(loops.closed) },
    // A typed array outlives `close()`, so either loop could pile up.
    peakBytes: Math.max(...[...loops.dropped, ...loops.closed].map(({ peakBytes }) => peakBytes)),
  };
}

/** One for each way to get a result. */
export function droppedJobs({ quick }) {
  return ['copy', 'stack', 'loadNpy', 'from', '__dlpack__', 'toTypedArray'].map((name) => ({
    id: `dropped/${name}`,
    suite: 'dropped',
    name,
    run: () => run(name, quick ? 10 : 300, quick ? 1 : 5),
  }));
}
