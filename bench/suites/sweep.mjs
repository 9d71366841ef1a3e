/** Permutations and casts of 16 KiB to 16 MiB, into a reused destination. */

import { spoiling } from '../lib/javascript.mjs';
import { middlingWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';
import { describe, namedCases, seededCases } from '../sweep/cases.mjs';
import { peersOf } from '../sweep/peers.mjs';
import { blocksFor, sidesOf } from '../sweep/sides.mjs';
import { endTwin, onOneThread } from '../sweep/twin.mjs';

/** Every case, in order of size within its group. */
export function sweepJobs({ quick, seed, isSingle }) {
  const groups = { named: namedCases(), seeded: seededCases(seed) };
  const threading = isSingle ? 'one-thread' : 'all-threads';
  let blocks;

  async function run(copy) {
    blocks ??= blocksFor(Object.values(groups).flat());
    const sides = sidesOf(copy, blocks);
    const peers = peersOf(sides);
    const entrants = {
      Strided: [sides.idiom],
      ...(!isSingle && { 'one thread': [await onOneThread(copy)] }),
      ...peers.entrants,
    };
    const timings = await race(spoiling(sides.output, entrants), middlingWork(quick));
    peers.close();
    sides.scope.close();
    return { timings };
  }

  return Object.entries(groups).flatMap(([group, cases]) =>
    cases
      .toSorted((a, b) => a.bytes - b.bytes)
      .map((copy) => ({
        id: `sweep/${group}/${copy.name}/${threading}`,
        suite: 'sweep',
        name: copy.name,
        bytes: copy.bytes,
        work: describe(copy),
        ...{ group, threading },
        run: () => run(copy),
        finish: endTwin,
      })),
  );
}
