import { readFileSync } from 'node:fs';
import { dtype } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { python } from '../packages/python/test/setup.mjs';

const py = python();
const np = py.import('numpy');
const oracle = py.import('types').ModuleType('casts');
py.import('builtins').exec(
  readFileSync(new URL('casts.py', import.meta.url), 'utf8'),
  oracle.__dict__,
);

const NAMES = [
  'bool',
  ...[8, 16, 32, 64].flatMap((bits) => [`int${bits}`, `uint${bits}`]),
  ...['e3m4', 'e4m3', 'e4m3b11fnuz', 'e4m3fn', 'e4m3fnuz', 'e5m2', 'e5m2fnuz', 'e8m0fnu'].map(
    (format) => `float8_${format}`,
  ),
  ...['float16', 'bfloat16', 'float32', 'float64'],
  ...['>i2', '>u2', '>i4', '>u4', '>i8', '>u8', '>f2', '>f4', '>f8'],
];

/** Casts the samples of one dtype to every dtype, and lists what differs from NumPy. */
function mistakes(from, terms?) {
  using bytes = StridedMemoryView.from(oracle.source(from));
  const source = bytes.view({ dtype: from });
  expect(source.size).toBeGreaterThanOrEqual(256);
  const reports = NAMES.map((to) => {
    using result = StridedMemoryView.zeros([source.size * dtype(to).itemsize], 'uint8');
    result.view({ dtype: to }).copyFrom(source, { cast: true, ...terms });
    return oracle.mistakes(result, from, to, py.kwargs({ ...terms }));
  });
  return reports.filter((report) => report !== '');
}

describe.each(NAMES)('%s', (from) => {
  test('casts to every dtype as NumPy and ml_dtypes do, bit for bit', () => {
    expect(mistakes(from)).toEqual([]);
  });

  test('is scaled and shifted into every dtype as by a multiply and then an add', () => {
    expect(mistakes(from, { scale: 0.3, bias: -1.7 })).toEqual([]);
  });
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
