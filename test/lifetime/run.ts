import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { root, runScenario } from '../support/child.js';
import { isLinux, isWindows } from '../support/platform.mjs';

/** Makes glibc unmap large blocks and scribble on small ones, so that a use after free shows. */
export const strictMalloc = { MALLOC_PERTURB_: '165', MALLOC_MMAP_THRESHOLD_: '65536' };

const ENDINGS = ['natural', 'exit', 'exit in borrow', 'exit in release'];

/** Several scenarios run at once, so on a busy machine each may take long. */
export const longTimeout = { timeout: 600_000 };

/** The scenarios that this system cannot run. */
const NOT_HERE = [
  // They read /proc or /dev/shm, or replace a function by ELF's order of symbols.
  ...(isLinux ? [] : ['aborted-locks.mjs', 'no-external-buffers.mjs', 'segments.mjs']),
  // They fork, or send signals.
  ...(isWindows ? ['child-processes.mjs', 'interrupt.mjs', 'mixed-soak.mjs'] : []),
];

/** The scripts in a folder of the checkout, as pairs of a name and a path. */
export function scenariosIn(folder) {
  return readdirSync(join(root, folder))
    .filter((name) => !NOT_HERE.includes(name))
    .map((name) => [name, join(root, folder, name)]);
}

/** Declares a test for each quick scenario. A crash or a failed assertion ends the child, and throws. */
export function testQuickScenarios(getNode) {
  const run = async (path, ...args) =>
    runScenario(path, { node: await getNode(), args, env: strictMalloc, ...longTimeout });
  const scenarios = new Map(scenariosIn('test/lifetime/scenarios'));
  const exit = scenarios.get('exit.mjs');
  scenarios.delete('exit.mjs');

  test.concurrent.each([...scenarios])('%s holds', longTimeout, async (_, path) => {
    expect(await run(path)).not.toBe('');
  });

  test.concurrent.each(ENDINGS)(
    'the exit code is 0 with everything alive: %s',
    longTimeout,
    async (ending) => {
      expect(await run(exit, ending)).toBe(`ended: ${ending}, 1048576\n`);
    },
  );
}
