/** The whole life of a Node process that imports `@strided/memoryview`, and of one that does not. */

import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { single } from '../lib/javascript.mjs';
import { largeWork } from '../lib/paces.mjs';
import { race } from '../lib/race.mjs';

// Loading extra certificates slows every start, which would flatter the ratio.
const env = { ...process.env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined };

function starting(name) {
  const file = fileURLToPath(new URL(`../startup/${name}`, import.meta.url));
  const start = () => spawnSync(process.execPath, [file], { env, stdio: 'ignore' });
  return [single(`node ${name}`, start, ({ status }) => status === 0)];
}

/** The one measurement. */
export function startupJobs({ quick }) {
  const run = async () => {
    const entrants = {
      'bare Node': starting('bare.mjs'),
      'with the import': starting('import.mjs'),
    };
    const pace = { ...largeWork(quick), rounds: quick ? 3 : 41, budget: Infinity };
    return { timings: await race(entrants, pace) };
  };
  return [{ id: 'startup/import', suite: 'startup', name: 'start-up', run }];
}
