import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { longTimeout } from '../../../test/lifetime/run.js';
import { runScenario } from '../../../test/support/child.js';

const scenarios = new URL('scenarios/', import.meta.url);

test.each(readdirSync(scenarios))(
  '%s holds, in a process of its own',
  longTimeout,
  async (name) => {
    await expect(runScenario(new URL(name, scenarios), longTimeout)).resolves.toBe('');
  },
);
