// The tests of values and files, on the versions of Node that `npm test` has not covered.
import { expect, test } from 'vitest';
import { runProgram } from './support/child.js';
import { EXTRA_NODE } from './support/extra-node.mjs';
import { NODE_MAJORS, nodeBinary } from './support/runtimes.js';

const FILES = [
  ...['options', 'typed-array', 'lists', 'json', 'text-and-dates', 'values', 'matchers'].map(
    (name) => `packages/memoryview/test/${name}`,
  ),
  'packages/files/test/',
  'packages/python/test/export.test.ts',
  'test/package/inspect.test.ts',
  'test/processes.test.ts',
];

const timeout = 600_000;
const others = NODE_MAJORS.filter((major) => !process.versions.node.startsWith(`${major}.`));

test.each(others)('they pass on Node %i', { timeout }, async (major) => {
  const vitest = [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--project=main',
    '--project=slow',
    '--maxWorkers=1',
  ];
  const args = [...vitest, '--typecheck.enabled=false', ...FILES];
  const options = { timeout, env: EXTRA_NODE };
  const { code, stdout, stderr } = await runProgram(await nodeBinary(major), args, options);
  expect(code, `${stdout}\n${stderr}`).toBe(0);
});
