import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { caught, python } from './setup.mjs';

const py = python();
py.exec('import numpy as np, pandas as pd, polars as pl, pyarrow as pa; from PIL import Image');

const counting = (shape, Type = Float32Array) =>
  StridedMemoryView.fromTypedArray(
    Type.from({ length: shape.reduce((a, b) => a * b, 1) }, (_, i) => i),
    { shape },
  );
const value = (source, v) => py.toJs(py.eval(source, { v }));

describe('a View in Python', () => {
  test('has the members of an array', () => {
    const v = counting([2, 3]).permuted([1, 0]);
    expect(value('[v.shape, v.ndim, len(v), v.dtype == np.float32]', v)).toEqual([
      [3, 2],
      2,
      3,
      true,
    ]);
    expect(value('[v[-1, 1], v[::2, 0], list(v)]', v)).toEqual([5, [0, 2], v.toArray()]);
    expect(value('v.tobytes()', v)).toEqual(
      new Uint8Array(Float32Array.of(0, 3, 1, 4, 2, 5).buffer),
    );
    py.exec('v[0, 1] = 9', { v });
    expect(v.get(0, 1)).toBe(9);
  });

  test('names a record dtype, and is true with no axes or no elements', () => {
    const records = StridedMemoryView.from(py.eval('np.zeros(2, np.dtype("u1, f8", align=True))'));
    expect(value('v.dtype == np.dtype("u1, f8", align=True)', records)).toBe(true);
    expect([value('bool(v)', counting([])), value('bool(v)', counting([0]))]).toEqual([true, true]);
    expect(caught(() => value('len(v)', counting([]))).pythonType).toBe('TypeError');
  });

  test.each([
    "np.array([['a', 'bc'], ['d', 'e']])",
    "np.arange(4).astype('M8[s]')",
    "np.ones(2, np.dtype('u1, f8', align=True))",
  ])('of %s has its elements', (source) => {
    const a = py.eval(source);
    expect(py.eval('bool((v[...] == a).all())', { v: StridedMemoryView.from(a), a })).toBe(true);
  });

  test('cannot be written if read-only, and is a buffer only as a run of bytes', () => {
    const v = counting([1]).broadcastTo([2]);
    expect(caught(() => py.exec('v[0] = 1', { v })).message).toMatch(/read-only/);
    expect(caught(() => value('memoryview(v)', counting([2, 2], Uint8Array))).pythonType).toBe(
      'TypeError',
    );
  });
});

describe('a column', () => {
  const COLUMNS = [
    'pd.Series(v, copy=False)',
    'pd.DataFrame({"a": v}, copy=False)["a"]',
    'pl.Series(v)',
    'pl.DataFrame({"a": v})["a"]',
    'pa.array(v)',
    'pa.table({"a": v})["a"]',
  ];

  describe.each(COLUMNS)('made by %s', (source) => {
    test.each([Float32Array, Int16Array, Uint8Array])(
      'of a %o comes back at the same address',
      (Type) => {
        const v = Type.of(1, 2, 3);
        using back = StridedMemoryView.from(py.eval(source, { v }));
        using original = StridedMemoryView.from(v);
        expect([back.ptr, back.dtype.name, back.toArray()]).toEqual([
          original.ptr,
          original.dtype.name,
          [1, 2, 3],
        ]);
      },
    );

    test('has the values of a reversed, a stepped, an empty and a bool view', () => {
      const flags = counting([2], Uint8Array).copy({ dtype: 'bool' });
      for (const v of [
        counting([4]).sliced('::-1'),
        counting([4]).sliced('1::2'),
        counting([0]),
        flags,
      ]) {
        expect(value(`np.array(${source})`, v)).toEqual(v.toArray());
      }
    });
  });

  test.each(['pd.DataFrame(v, copy=False)', 'pl.Series(v)', 'pa.array(v).flatten()'])(
    'of rows, from %s, is not copied either',
    (source) => {
      const v = counting([2, 3]);
      using back = StridedMemoryView.from(py.eval(source, { v }));
      expect([back.ptr, back.toArray().flat()]).toEqual([v.ptr, [0, 1, 2, 3, 4, 5]]);
    },
  );

  test.each(['pd.Series([1.5, 2.5])', 'pl.Series([1.5, 2.5])'])(
    '%s outlives its proxy, read-only',
    (source) => {
      const column = py.eval(source);
      using view = StridedMemoryView.from(column);
      py.release(column);
      py.eval('[np.ones(2) for _ in range(99)]');
      expect([view.toArray(), view.readonly]).toEqual([[1.5, 2.5], true]);
    },
  );

  test.each([
    'pd.Series([1, None], dtype="Int64")',
    'pd.DataFrame({"a": [1], "b": [1.5]})',
    'pl.Series([1, None])',
    'pl.Series([True])',
    'pa.chunked_array([[1], [2]])',
    'type("Copying", (), {"__array__": lambda self, dtype=None, copy=None: np.ones(3)})()',
  ])('%s is refused, since it would be a copy', (source) => {
    expectError(
      () => StridedMemoryView.from(py.eval(source)),
      'ERR_PROTOCOL',
      /without a copy.*numpy\.array/,
    );
  });

  test('of objects, or with a mask, is refused', () => {
    expectError(
      () => StridedMemoryView.from(py.eval('pd.Series([[]], dtype=object)')),
      'ERR_DTYPE',
    );
    const masked = py.eval(
      'type("Masked", (), {"a": np.ma.ones(2), "__array__": lambda self: self.a})()',
    );
    expectError(() => StridedMemoryView.from(masked), 'ERR_PROTOCOL', /masked/);
  });

  test('may come from an __array__ that takes no `copy`', () => {
    const old = py.eval('type("Old", (), {"a": np.zeros(2), "__array__": lambda self: self.a})()');
    StridedMemoryView.from(old).fill(4).close();
    expect(py.toJs(old.a)).toEqual([4, 4]);
  });
});

describe('an image', () => {
  test.each([
    ['RGB', counting([2, 4, 3], Uint8Array)],
    ['RGBA', counting([2, 3, 4], Uint8Array)],
    ['RGB', counting([3, 2, 4], Uint8Array).permuted([1, 2, 0]).sliced('::-1')],
    ['L', counting([2, 3], Uint8Array)],
    ['I;16', counting([2, 3], Uint16Array)],
    ['F', counting([2, 3])],
  ])('of mode %s goes to Pillow and back', (mode, v) => {
    const image = py.eval('Image.fromarray(v)', { v });
    using back = StridedMemoryView.from(image);
    expect([image.mode, back.toArray()]).toEqual([mode, v.toArray()]);
  });

  test('is shared with frombuffer, and seen in place through Arrow', () => {
    const v = counting([6], Uint8Array);
    const mapped = py.eval('Image.frombuffer("L", (3, 2), v)', { v });
    v.set([0], 99);
    expect(mapped.getpixel(py.tuple(0, 0))).toBe(99);

    const image = py.eval('Image.new("L", (3, 2))');
    using pixels = StridedMemoryView.from(py.eval('pa.array(image)', { image }));
    image.putpixel(py.tuple(1, 1), 7);
    expect(pixels.toArray()).toEqual([0, 0, 0, 0, 7, 0]);
  });
});
