// An ArrayBuffer ends at 4 GiB on Node 20; a view does not.
import assert from 'node:assert/strict';
import { toCapsule } from '@strided/dlpack';
import { StridedMemoryView as View } from '@strided/memoryview';
import { MiB, major, refuses, step } from '../harness.mjs';

const size = 5 * 2 ** 30;
const marks = [0, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1, 2 ** 32, size - 1];

await step('a 5 GiB array is viewed, sliced, exported and copied', () => {
  // Pages of zeros that are only read take no memory, so the copy alone is resident.
  const array = View.zeros([size], 'uint8');
  for (const [at, index] of marks.entries()) array.set([index], at + 1);
  const view = View.from(toCapsule(array));
  assert.deepEqual([view.size, view.buffer.size, view.ptr], [size, size, array.ptr]);

  assert.deepEqual(view.sliced(`::${2 ** 31}`).toArray(), [1, 3, 5]);
  assert.equal(view.sliced(`${2 ** 32}:`).toTypedArray()[0], 5);
  assert.equal(view.reshaped([5120, MiB]).permuted([1, 0]).get(-1, -1), 6);
  if (major === 20) refuses('ERR_OVERFLOW', () => view.toTypedArray());
  else assert.equal(view.toTypedArray()[size - 1], 6);

  const copy = view.reshaped([5120, MiB]).sliced('::-1').copy();
  const at = (index) => copy.get(5119 - Math.floor(index / MiB), index % MiB);
  assert.deepEqual(marks.map(at), [1, 2, 3, 4, 5, 6]);
  copy.reshaped([size]).copyFrom(view);
  assert.deepEqual(
    copy
      .reshaped([size])
      .sliced(`${2 ** 32 - 2}:${2 ** 32 + 2}`)
      .toArray(),
    [0, 4, 5, 0],
  );
  for (const owner of [array, view, copy]) owner.close();
});
