import { expect, test } from 'vitest';
import { runProgram } from '../../support/child.js';
import { simulatedDriverEnv } from '../../support/cuda.mjs';

test('one operation is ordered with each of twenty operands on their own streams', async () => {
  const args = ['run', '--quiet', '--package=strided-cuda', '--example=operands'];
  const { code, stdout, stderr } = await runProgram('cargo', args, { env: simulatedDriverEnv() });
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(JSON.parse(stdout)).toEqual(Array.from({ length: 20 }, (_, at) => at + 1));
});
