import { beforeAll, describe, expect, test } from 'vitest';
import { runScenario } from '../support/child.js';
import { EXTRA_NODE } from '../support/extra-node.mjs';
import { isExtra, NODE_MAJORS, nodeBinary } from '../support/runtimes.js';
import { longTimeout, scenariosIn, testQuickScenarios } from './run.js';

describe.each(NODE_MAJORS)('on Node %d', (major) => {
  const env = isExtra(major) ? EXTRA_NODE : {};
  let node: string;
  beforeAll(async () => {
    node = await nodeBinary(major);
    expect(await runScenario('--version', { node })).toMatch(`v${major}.`);
  });

  // Other files cover the running version.
  if (!process.versions.node.startsWith(`${major}.`)) {
    testQuickScenarios(() => node);

    // Where an abort lands in Python's own locking code is no matter of Node's.
    const python = scenariosIn('packages/python/test/scenarios');
    test.concurrent.each(python.filter(([name]) => name !== 'aborted-locks.mjs'))(
      'Python: %s holds',
      longTimeout,
      async (_, path) => {
        expect(await runScenario(path, { node, env, ...longTimeout })).toBe('');
      },
    );
  }

  // Only on Node 20 is 5 GiB more than an ArrayBuffer holds.
  const large = scenariosIn('test/lifetime/large');
  test.concurrent.each(large.filter(([name]) => major === 20 || name !== 'five-gibibytes.mjs'))(
    '%s holds',
    longTimeout,
    async (_, path) => {
      expect(await runScenario(path, { node, env, ...longTimeout })).not.toBe('');
    },
  );
});
