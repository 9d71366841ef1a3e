// Holds Strided's operations against a library's own, on that library's arrays.
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';

/** `module` has NumPy's functions, and `put` is Python that makes one of its arrays from NumPy's `a`. */
export function testResults(py, module, put) {
  const evaluate = (expression, names) =>
    py.eval(expression, { xp: py.import(module), np: py.import('numpy'), ...names });
  const random = (low, high, shape, dtype) => {
    const values = `np.random.default_rng(15).uniform(${low}, ${high}, [${shape}])`;
    return evaluate(put, { a: evaluate(`${values}.astype("${dtype}")`) });
  };

  test.each([
    [
      'a cast to float16',
      (x) => x.permuted([1, 0]).copy({ dtype: 'float16' }),
      'xp.asarray(x.T, dtype=xp.float16)',
    ],
    [
      'rounding to int16',
      (x) => x.copy({ dtype: 'int16', scale: 0.5, round: 'nearest' }),
      'xp.asarray(xp.round(x * 0.5), dtype=xp.int16)',
    ],
    [
      'normalising pixels',
      (_, { pixels }) =>
        pixels.permuted([2, 0, 1]).copy({ dtype: 'float16', scale: 1 / 256, bias: -0.5 }),
      'xp.asarray(xp.asarray(xp.moveaxis(pixels, 2, 0), dtype=xp.float32) / 256 - 0.5, dtype=xp.float16)',
    ],
    ['take', (x, { indices }) => x.take(indices), 'x[indices]'],
    ['take along columns', (x, { indices }) => x.take(indices, { axis: 1 }), 'x[:, indices]'],
    [
      'concat',
      (x) => View.concat([x, x.sliced(':, ::2')], { axis: 1 }),
      'xp.concatenate([x, x[:, ::2]], axis=1)',
    ],
    ['stack', (x) => View.stack([...x.sliced('::3')]), 'xp.stack(list(x[::3]))'],
  ])("%s gives the library's own result", (_, operation, expression) => {
    const arrays = {
      x: random(-999, 999, [301, 203], 'float32'),
      pixels: random(0, 256, [37, 53, 3], 'uint8'),
      indices: random(-203, 203, [7, 9], 'int64'),
    };
    using x = View.from(arrays.x);
    using pixels = View.from(arrays.pixels);
    using indices = View.from(arrays.indices);
    using actual = operation(x, { pixels, indices });
    const expected = evaluate(expression, arrays);
    expect(actual.toArray()).toEqual(py.toJs(expected.tolist()));
    using theirs = View.from(expected);
    expect([actual.deviceId, actual.equals(theirs)]).toEqual([x.deviceId, true]);
    theirs.set(Array(theirs.ndim).fill(-1), 2000);
    expect(actual.equals(theirs)).toBe(false);
  });
}
