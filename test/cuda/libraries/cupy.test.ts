import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView as View } from '@strided/memoryview';
import { beforeAll, expect, test } from 'vitest';
import { pinned, settled } from '../harness.js';
import { testResults } from './results.js';
import { describeLibrary, py } from './support.js';

describeLibrary('CuPy', () => {
  beforeAll(() => py.exec('import cupy as cp'));

  testResults(py, 'cupy', 'xp.asarray(a)');

  test.each([
    ['reversed', 'cp.arange(3, dtype="f4")[::-1]', [2, 1, 0]],
    [
      'with a stride that is no whole number of items',
      'cp.ndarray((2,), "u4", cp.array([1, 0x0200, 0], "u4").data, (5,))',
      [1, 2],
    ],
  ])('an array is read %s', (_, expression, values) => {
    using view = View.from(py.eval(expression));
    expect(view.toArray()).toEqual(values);
  });

  test.each([
    ['pinned', pinned],
    ['managed', new ManagedMemoryResource()],
  ])('%s memory is taken by asarray', (_, memoryResource) => {
    using v = settled([1, 2], { memoryResource });
    expect(py.toJs(py.eval('cp.asarray(v).tolist()', { v }))).toEqual([1, 2]);
  });
});
