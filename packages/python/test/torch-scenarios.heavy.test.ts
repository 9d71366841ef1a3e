import { describe, expect, test } from 'vitest';
import { longTimeout, scenariosIn, strictMalloc } from '../../../test/lifetime/run.js';
import { runScenario } from '../../../test/support/child.js';
import { isExtra, NODE_MAJORS, nodeBinary } from '../../../test/support/runtimes.js';

/** These are about what PyTorch does with memory and with its own children. */
const ALIKE_ON_EVERY_NODE = ['data-loader.mjs', 'owners.mjs'];
const scenarios = scenariosIn('packages/python/test/torch-scenarios');

describe.each(NODE_MAJORS)('on Node %d', (major) => {
  const skipped = isExtra(major) ? ALIKE_ON_EVERY_NODE : [];
  test.concurrent.each(scenarios.filter(([name]) => !skipped.includes(name)))(
    '%s holds',
    longTimeout,
    async (_, path) => {
      const options = { node: await nodeBinary(major), env: strictMalloc, ...longTimeout };
      expect(await runScenario(path, options)).toBe('');
    },
  );
});
