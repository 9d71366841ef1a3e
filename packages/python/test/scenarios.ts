import { expect, test } from 'vitest';
import { longTimeout, scenariosIn } from '../../../test/lifetime/run.js';
import { runScenario } from '../../../test/support/child.js';

/** Those that fill the heap, or wait for time to pass. */
const SLOW = [
  ...['abandoned-calls', 'aborted-locks', 'blocked-callbacks', 'child-processes', 'full-frame'],
  ...['hard-endings', 'limits', 'mixed-soak', 'pile-up', 'plain-loops', 'queued-behind', 'soak'],
  ...['terminated-workers', 'threads-stress', 'tiny-heap'],
].map((name) => `${name}.mjs`);

/** Declares a test for each scenario that is slow, or for each that is not. */
export function testScenarios({ isSlow }) {
  const all = scenariosIn('packages/python/test/scenarios');
  test.each(all.filter(([name]) => SLOW.includes(name) === isSlow))(
    '%s holds, in a process of its own',
    longTimeout,
    async (_, path) => expect(await runScenario(path, longTimeout)).toBe(''),
  );
}
