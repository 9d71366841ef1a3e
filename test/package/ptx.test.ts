import { appendFileSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stalePtx } from '../../scripts/cuda/ptx-stamp.mjs';
import { root } from '../support/child.js';
import { directoryWith } from './projects.js';

const KERNELS = join(root, 'crates/cuda/kernels');

test('the embedded PTX was built from the sources as they are', () => {
  expect(stalePtx(KERNELS), 'run node scripts/cuda/ptx.mjs').toEqual([]);
});

test.each([
  ['cast.cu', ['cast.ptx']],
  ['numbers.cuh', ['batch.ptx', 'cast.ptx', 'copy.ptx']],
  ['new.cu', ['new.ptx']],
])('a change to %s makes %j stale', (file, stale) => {
  const kernels = directoryWith();
  cpSync(KERNELS, kernels, { recursive: true });
  appendFileSync(join(kernels, file), '#define CHANGED\n');
  expect(stalePtx(kernels)).toEqual(stale);
});
