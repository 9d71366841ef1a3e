/** Calls between the languages, beside other Node-to-Python bridges. */

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { BRIDGES, folderOf } from '../bridges/install.mjs';
import { summarise } from '../lib/race.mjs';

const script = fileURLToPath(new URL('../bridges/time.mjs', import.meta.url));

/** The bridges take turns, a process at a time. */
function run(work, count, rounds) {
  const peers = Object.keys(BRIDGES);
  const present = ['Strided', ...peers.filter((name) => existsSync(folderOf(name)))];
  const samples = new Map(present.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, own] of samples) {
      own.push(...JSON.parse(execFileSync(process.execPath, [script, name, work, count])));
    }
  }
  const timingOf = (name) =>
    samples.has(name) ? summarise(samples.get(name)) : { unable: 'not installed' };
  const names = ['Strided', ...peers];
  return { timings: Object.fromEntries(names.map((name) => [name, timingOf(name)])) };
}

/** Each passes one small integer each way. */
export function bridgeJobs({ quick }) {
  return [
    ['call', 'plain call', 50_000],
    ['attribute', 'attribute', 50_000],
    ['method', 'method call', 50_000],
    ['callback', 'callback, in a synchronous call', 50_000],
    ['thread-callback', 'callback, from another thread', 1000],
    ['async-call', 'async call', 1000],
    ['item', 'iterated item', 1000],
  ].map(([work, name, count]) => ({
    id: `bridge/${work}`,
    suite: 'bridge',
    name,
    run: () => run(work, quick ? count / 100 : count, quick ? 1 : 5),
  }));
}
