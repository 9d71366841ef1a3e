import { expect, test } from 'vitest';
import { longTimeout, scenariosIn } from '../../../test/lifetime/run.js';
import { runScenario } from '../../../test/support/child.js';

test.each(scenariosIn('packages/python/test/scenarios'))(
  '%s holds, in a process of its own',
  longTimeout,
  async (_, path) => expect(await runScenario(path, longTimeout)).toBe(''),
);
