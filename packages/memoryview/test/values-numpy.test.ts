import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { python } from '../../python/test/setup.mjs';

const py = python();
py.exec('import numpy as np');

test.each<[string, unknown]>([
  ["np.array(['a', 'héllo', '😀', ''])", ['a', 'héllo', '😀', '']],
  ["np.array([['ab'], ['c']], '>U5').T", [['ab', 'c']]],
  ["np.array(['1970-01-03', 'NaT'], 'M8[D]')", [2n, -(2n ** 63n)]],
  ["np.array(['1970-01-01T00:00:01', '1969'], '>M8[s]')[::-1]", [-31_536_000n, 1n]],
  ["np.array(5, 'm8[25ms]')", 5n],
  ["np.array([('x', 3)], [('name', 'U4'), ('at', 'M8[h]')])", [{ name: 'x', at: 3n }]],
])('%s has its values here, and goes back as it was', (source, values) => {
  const theirs = py.eval(source);
  const view = View.from(theirs);
  expect(view.toArray()).toEqual(values);
  for (const ours of [view, view.copy(), View.fromArray(values as never, view.dtype)]) {
    for (const convert of ['np.asarray', 'np.array']) {
      const [found, wanted] = [ours, theirs].map((a) => py.eval(`repr(${convert}(a))`, { a }));
      expect(found).toBe(wanted);
    }
  }
});

test.each(['>i2', '>u4', '>i8', '>f4', '>f8', '>c8', '>M8[s]'])(
  'a typed array of %s has the bytes that NumPy gives it in native order',
  (dtype) => {
    const theirs = py.eval('np.arange(1, 7).reshape(2, 3).astype(dtype).T', { dtype });
    const native = py.eval("a.astype(a.dtype.newbyteorder('<'), order='C')", { a: theirs });
    expect(View.from(theirs).toTypedArray()).toStrictEqual(View.from(native).toTypedArray());
  },
);
