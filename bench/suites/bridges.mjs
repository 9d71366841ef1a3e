/** Calls between the languages, beside other Node-to-Python bridges or Strided's first release. */

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { BRIDGES, FIRST_RELEASE, firstRelease, folderOf } from '../bridges/install.mjs';
import { summarise } from '../lib/race.mjs';

const script = fileURLToPath(new URL('../bridges/time.mjs', import.meta.url));

/** The bridges take turns, a process at a time. */
function run(work, peers, count, rounds) {
  const present = ['Strided', ...Object.keys(peers).filter((name) => existsSync(peers[name]))];
  const samples = new Map(present.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, own] of samples) {
      own.push(...JSON.parse(execFileSync(process.execPath, [script, name, work, count])));
    }
  }
  const timingOf = (name) =>
    samples.has(name) ? summarise(samples.get(name)) : { unable: 'not installed' };
  const names = ['Strided', ...Object.keys(peers)];
  return { timings: Object.fromEntries(names.map((name) => [name, timingOf(name)])) };
}

/** Each passes one small integer each way. */
export function bridgeJobs({ quick }) {
  const peersOf = {
    bridge: Object.fromEntries(Object.keys(BRIDGES).map((name) => [name, folderOf(name)])),
    proxy: { [FIRST_RELEASE]: firstRelease },
  };
  return [
    ['proxy', 'call', 'plain call', 50_000],
    ['proxy', 'attribute', 'attribute', 50_000],
    ['proxy', 'method', 'method call', 50_000],
    ['bridge', 'callback', 'callback, in a synchronous call', 50_000],
    ['bridge', 'thread-callback', 'callback, from another thread', 1000],
    ['bridge', 'async-call', 'async call', 1000],
    ['bridge', 'item', 'iterated item', 1000],
  ].map(([suite, work, name, count]) => ({
    id: `${suite}/${work}`,
    suite,
    name,
    run: () => run(work, peersOf[suite], quick ? count / 100 : count, quick ? 1 : 5),
  }));
}
