import { readFileSync } from 'node:fs';
import { dtype } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { python } from '../packages/python/test/setup.mjs';
import { REAL_DTYPES } from './backends/cases.mjs';
import { BACKENDS } from './support/backends.mjs';

const py = python();
const np = py.import('numpy');
const oracle = py.import('types').ModuleType('casts');
py.import('builtins').exec(
  readFileSync(new URL('casts.py', import.meta.url), 'utf8'),
  oracle.__dict__,
);

/** Casts the samples of one dtype to every dtype, and lists what differs from NumPy. */
function mistakes({ StridedMemoryView: View }, from, terms?) {
  using samples = StridedMemoryView.from(oracle.source(from));
  const source = View.fromTypedArray(samples.toTypedArray({ copy: true }), { dtype: from });
  expect(source.size).toBeGreaterThanOrEqual(256);
  const reports = REAL_DTYPES.map((to) => {
    const result = new Uint8Array(source.size * dtype(to).itemsize);
    View.fromTypedArray(result, { dtype: to }).copyFrom(source, { cast: true, ...terms });
    return oracle.mistakes(result, from, to, py.kwargs({ ...terms }));
  });
  return reports.filter((report) => report !== '');
}

describe.each(REAL_DTYPES)('%s', (from) => {
  test.each(BACKENDS)(
    'casts to every dtype as NumPy and ml_dtypes do, bit for bit, in %s',
    (_, strided) => {
      expect(mistakes(strided, from)).toEqual([]);
    },
  );

  test.each(BACKENDS)(
    'is scaled and shifted into every dtype as by a multiply and then an add, in %s',
    (_, strided) => {
      expect(mistakes(strided, from, { scale: 0.3, bias: -1.7 })).toEqual([]);
    },
  );
});

test('a batch of cropped, mirrored pixels becomes the normalised planes that NumPy computes', () => {
  const pixels = np.random
    .default_rng(1)
    .integers(0, 256, [4, 500, 500, 3], py.kwargs({ dtype: 'uint8' }));
  const [scale, bias] = [
    [0.017, 0.0175, 0.0174],
    [-2.1, -2.04, -1.8],
  ];
  using view = StridedMemoryView.from(pixels);
  using planes = view
    .sliced(':, 9:490, 495:2:-1')
    .permuted([0, 3, 1, 2])
    .copy({ dtype: 'float32', scale, bias, axis: 1 });
  const expected = py.eval(
    '(pixels[:, 9:490, 495:2:-1] * np.float32(scale) + np.float32(bias)).transpose(0, 3, 1, 2)',
    { np, pixels, scale, bias },
  );
  expect(np.array_equal(np.asarray(planes), expected)).toBe(true);
});
