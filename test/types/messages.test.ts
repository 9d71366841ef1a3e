import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { root, runProgram } from '../support/child.js';

const CALLS = [
  "dtype('flaot32')",
  "View.zeros([1], 'flaot32')",
  "View.fromArray([1], 'flaot32')",
  "View.fromTypedArray(new Uint8Array(4), { dtype: 'flaot32' })",
  "view.copy({ dtype: 'flaot32' })",
  "view.toTypedArray({ dtype: 'flaot32' })",
  "view.expect('flaot32', [1])",
  "view.take([0], { dtype: 'flaot32' })",
  "View.stack([view], { dtype: 'flaot32' })",
  "resize(view, { size: [1, 1], dtype: 'flaot32' })",
  "openTensors('a').get('b', { dtype: 'flaot32' })",
  "loadNpy('a', { dtype: 'flaot32' })",
  "saveNpy('a', view, { dtype: 'flaot32' })",
];

test("the compiler's error for a misspelt dtype names it, and not `never`", async () => {
  // Inside the checkout, `strided` resolves.
  const folder = mkdtempSync(join(root, '.cache/types-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const start = `import { dtype, loadNpy, openTensors, resize, saveNpy, StridedMemoryView as View } from 'strided'; const view = View.zeros([1], 'uint8');`;
  writeFileSync(join(folder, 'a.mts'), [start, ...CALLS].join('\n'));
  const flags = [
    '--noEmit',
    '--strict',
    '--skipLibCheck',
    '--module',
    'nodenext',
    '--types',
    'node',
  ];
  const { stdout } = await runProgram('tsc', [...flags, 'a.mts'], { cwd: folder });
  const errors = stdout.split(/^(?=a\.mts)/m);
  for (const [at, call] of CALLS.entries()) {
    const error = errors.find((each) => each.startsWith(`a.mts(${at + 2},`));
    expect(error, call).toContain('"flaot32"');
    expect(error, call).not.toContain('never');
  }
});
