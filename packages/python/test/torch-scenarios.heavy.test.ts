import { describe, expect, test } from 'vitest';
import { longTimeout, scenariosIn, strictMalloc } from '../../../test/lifetime/run.js';
import { runScenario } from '../../../test/support/child.js';
import { NODE_MAJORS, nodeBinary } from '../../../test/support/runtimes.js';

describe.each(NODE_MAJORS)('on Node %d', (major) => {
  test.concurrent.each(scenariosIn('packages/python/test/torch-scenarios'))(
    '%s holds',
    longTimeout,
    async (_, path) => {
      const options = { node: await nodeBinary(major), env: strictMalloc, ...longTimeout };
      expect(await runScenario(path, options)).toBe('');
    },
  );
});
