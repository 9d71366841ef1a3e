import { fromYuv, fromYuvAsync } from '@strided/image';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { noise } from './support.mjs';

/** The standards' own equations, for one pixel. */
function formula([y, u, v], matrix, fullRange) {
  const [kr, kb] = matrix === 'bt601' ? [0.299, 0.114] : [0.2126, 0.0722];
  const light = fullRange ? y / 255 : Math.max(y - 16, 0) / 219;
  const [pb, pr] = [u, v].map((sample) => (sample - 128) / (fullRange ? 255 : 224));
  const [red, blue] = [light + 2 * (1 - kr) * pr, light + 2 * (1 - kb) * pb];
  const green = (light - kr * red - kb * blue) / (1 - kr - kb);
  return [red, green, blue].map((value) => Math.min(Math.max(255 * value, 0), 255));
}

const SPACES = ['bt601', 'bt709'].flatMap((matrix) => [false, true].map((full) => [matrix, full]));

test.each(SPACES)(
  '%s with fullRange %s is the formula, rounded, at odd sizes',
  (matrix, fullRange) => {
    let worst = 0;
    for (const [height, width] of [
      [1, 1],
      [3, 2],
      [2, 15],
      [5, 33],
      [34, 64],
      [67, 131],
    ]) {
      const [rows, columns] = [Math.ceil(height / 2), Math.ceil(width / 2)];
      const [area, quarter] = [height * width, rows * columns];
      const bytes = noise(area + 2 * quarter, width);
      for (const format of ['I420', 'NV12']) {
        const rgb = fromYuv(bytes, { format, height, width, matrix, fullRange });
        expect(rgb.shape).toEqual([height, width, 3]);
        const found = rgb.toTypedArray();
        for (let at = 0; at < area; at++) {
          const shared = (Math.floor(at / width) >> 1) * columns + ((at % width) >> 1);
          const chroma =
            format === 'NV12' ? [2 * shared, 2 * shared + 1] : [shared, quarter + shared];
          const samples = [bytes[at], ...chroma.map((place) => bytes[area + place])];
          for (const [channel, value] of formula(samples, matrix, fullRange).entries())
            worst = Math.max(worst, Math.abs(found[3 * at + channel] - value));
        }
      }
    }
    expect(worst).toBeLessThan(0.6);
  },
);

test('planes may be padded, and in any order', () => {
  const bytes = Uint8Array.of(240, 9, 9, 90, 9, 81, 81, 9, 9, 81, 16);
  const planes = [
    { offset: 5, stride: 4 },
    { offset: 3, stride: 1 },
    { offset: 0, stride: 7 },
  ];
  const rgb = fromYuv(bytes.buffer, {
    format: 'I420',
    width: 2,
    height: 2,
    planes,
    matrix: 'bt601',
  });
  const red = [254, 0, 0];
  expect(rgb.toArray()).toEqual([
    [red, red],
    [red, [179, 0, 0]],
  ]);
});

const plane = (offset, stride) => ({ offset, stride });

test.each([
  ['no matrix', { matrix: undefined }, 'ERR_ARGUMENT', "matrix must be 'bt601' or 'bt709'"],
  ['another format', { format: 'YUY2' }, 'ERR_ARGUMENT', "'I420' or 'NV12'"],
  ['a width of zero', { width: 0 }, 'ERR_ARGUMENT', 'width must be an integer from 1'],
  ['too many pixels', { width: 2 ** 15, height: 2 ** 14 }, 'ERR_ARGUMENT', 'past the limit'],
  ['a range that is no boolean', { fullRange: 'pc' }, 'ERR_ARGUMENT', 'fullRange'],
  [
    'too few bytes',
    { bytes: new Uint8Array(35) },
    'ERR_BOUNDS',
    'ends at byte 36, but the frame has 35',
  ],
  ['16-bit samples', { bytes: new Uint16Array(36) }, 'ERR_DTYPE', 'must be uint8'],
  [
    'bytes with gaps',
    { bytes: View.zeros([72], 'uint8').sliced('::2') },
    'ERR_LAYOUT',
    'contiguous',
  ],
  ['too few planes', { planes: [plane(0, 6)] }, 'ERR_ARGUMENT', 'a list of 2 for NV12'],
  [
    'a short stride',
    { planes: [plane(0, 6), plane(24, 3)] },
    'ERR_ARGUMENT',
    'a stride of at least 6',
  ],
  ['a negative offset', { planes: [plane(-1, 6), plane(24, 6)] }, 'ERR_ARGUMENT', 'the Y plane'],
  ['a plane past the end', { planes: [plane(0, 6), plane(24, 7)] }, 'ERR_BOUNDS', 'the UV plane'],
  ['an out of another shape', { width: 4 }, 'ERR_LAYOUT', 'but out has [4, 6, 3]'],
  [
    'an out of floats',
    { out: View.zeros([4, 6, 3], 'float32') },
    'ERR_DTYPE',
    'but out is float32',
  ],
])(
  '%s is refused, and nothing is written',
  async (_, { bytes = noise(36), ...changes }, code, message) => {
    const out = View.zeros([4, 6, 3], 'uint8').fill(7);
    const options = { format: 'NV12', height: 4, width: 6, matrix: 'bt709', out, ...changes };
    expectError(() => fromYuv(bytes, options), code, message);
    await expectRejection(fromYuvAsync(bytes, options), code, message);
    expect(new Set(out.toTypedArray())).toEqual(new Set([7]));
  },
);
