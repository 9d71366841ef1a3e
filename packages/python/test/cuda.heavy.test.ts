// What the real PyTorch and JAX do with memory that a GPU can reach, as far as that needs no GPU.
import { ManagedMemoryResource } from '@strided/cuda';
import { expect, test } from 'vitest';
import { pinned, settled } from '../../../test/cuda/harness.js';
import { expectError } from '../../../test/support/errors.js';
import { python } from './setup.mjs';

process.env.JAX_PLATFORMS = 'cpu';
const py = python();
py.exec('import jax.numpy as jnp, numpy as np, torch');

test('PyTorch refuses a reversed view by the CUDA interface, where it would abort', () => {
  using view = settled([1, 2]);
  const v = view.view({ dtype: 'int32' }).sliced('::-1');
  expectError(() => py.eval('torch.as_tensor(v)', { v }), 'ERR_PYTHON', 'read only flag');
  expect(py.eval('v.__cuda_array_interface__["data"][1]', { v: view })).toBe(false);
});

test.each([
  ['pinned', pinned],
  ['managed', new ManagedMemoryResource()],
])('PyTorch and JAX take %s memory as the manual says', (_, memoryResource) => {
  using v = settled([1, 2], { memoryResource });
  const tensor = py.eval('torch.from_dlpack(v.__dlpack__(dl_device=(1, 0)))', { v });
  expect([BigInt(tensor.data_ptr()), py.toJs(tensor.tolist())]).toEqual([v.ptr, [1, 2]]);
  expect(py.toJs(py.eval('jnp.asarray(np.asarray(v)).tolist()', { v }))).toEqual([1, 2]);
});
