import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { describeLibrary, openLibrary } from './support.js';

describeLibrary('JAX', () => {
  test.each([0, 1, 2, -1])('an array is imported with stream %i', (stream) => {
    const array = openLibrary('JAX').produce();
    using view = View.from(array, { stream });
    if (stream === -1) array.block_until_ready();
    expect(view.toArray().flat()).toEqual([1, 1, 1, 2, 2, 2]);
  });
});
