import { appendFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { outputOf, root, runProgram } from '../support/child.js';

const script = join(root, 'scripts/cuda/ptx.mjs');

test('the embedded PTX is current, and ptxas accepts it', async () => {
  const output = await outputOf(process.execPath, [script, '--check']);
  expect(output).toMatch(/sm_50: ptxas accepts 30 kernels.*sm_90: ptxas accepts 30 kernels/s);
});

test('the check fails once the source has changed', async () => {
  const kernels = mkdtempSync(join(tmpdir(), 'strided-'));
  onTestFinished(() => rmSync(kernels, { recursive: true }));
  cpSync(join(root, 'crates/cuda/kernels'), kernels, { recursive: true });
  appendFileSync(join(kernels, 'copy.cu'), 'KERNELS(gather, 3, 1, u8)\n');
  const { code, stderr } = await runProgram(process.execPath, [
    script,
    '--check',
    '--kernels',
    kernels,
  ]);
  expect([code, stderr]).toEqual([1, expect.stringMatching('not what copy.cu compiles to')]);
});
