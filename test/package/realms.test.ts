import { expect, test } from 'vitest';
import { runProgram } from '../support/child.js';

test("no source uses `instanceof` on a built-in, which under Jest may be another realm's", async () => {
  const { stdout } = await runProgram('git', [
    'grep',
    '-hoP',
    '(?<= instanceof )\\w+',
    '--',
    'packages/*/src/*',
  ]);
  const names = new Set(stdout.trim().split('\n'));
  expect(names).toContain('StridedError');
  // Strided has an `Event` of its own.
  expect([...names].filter((name) => name in globalThis && name !== 'Event')).toEqual([]);
});
