import { expect, test } from 'vitest';
import { runScenario } from '../support/child.js';

test('the PyTorch example makes its round trip, on the CPU if there is no GPU', async () => {
  const output = await runScenario('examples/gpu-pytorch/main.mjs');
  expect(output).toMatch(/^8 x 3 x 224 x 224 on (cpu|cuda)\n.*memory: true; .* own: true\n$/);
});

test('the kernel example compiles, and says so if there is no GPU to launch on', async () => {
  const output = await runScenario('examples/gpu-kernel/main.mjs');
  expect(output).toMatch(/^Compiled scale_rows for sm_\d+\.\n.*(own: true|was not launched\.)\n$/);
});
