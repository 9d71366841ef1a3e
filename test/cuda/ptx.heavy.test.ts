import { appendFileSync, cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { outputOf, root, runProgram } from '../support/child.js';

const script = join(root, 'scripts/cuda/ptx.mjs');

test('the embedded PTX is current, and ptxas accepts it', async () => {
  const output = await outputOf(process.execPath, [script, '--check']);
  const counts = [...output.matchAll(/sm_[59]0: ptxas accepts (\d+)/g)].map(([, count]) => count);
  expect(counts.join()).toBe('11,11,3,3,30,30');
});

test('the check fails once the source has changed', async () => {
  const kernels = mkdtempSync(join(tmpdir(), 'strided-'));
  onTestFinished(() => rmSync(kernels, { recursive: true }));
  cpSync(join(root, 'crates/cuda/kernels'), kernels, { recursive: true });
  appendFileSync(join(kernels, 'batch.cu'), 'BATCH_KERNELS(3, u8)\n');
  const { code, stderr } = await runProgram(process.execPath, [
    script,
    '--check',
    '--kernels',
    kernels,
  ]);
  expect([code, stderr]).toEqual([1, expect.stringMatching('not what batch.cu compiles to')]);
});
