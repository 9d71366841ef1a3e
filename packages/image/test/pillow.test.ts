import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { withoutAddon, withoutWebAssembly } from '../../../test/support/backends.mjs';
import { runSource } from '../../../test/support/child.js';
import { python } from '../../python/test/setup.mjs';
import { EXTREME_CASES, FILTERS, pictureOf, seededCases, strided } from './support.mjs';

const { placementOf, resize, StridedMemoryView: View } = strided;
const py = python();
py.exec(`
import numpy as np
from PIL import Image, ImageOps

def by_channel(picture, change):
    planes = np.from_dlpack(picture).transpose(2, 0, 1)
    return np.stack([np.asarray(change(Image.fromarray(plane.copy()))) for plane in planes], -1)

def resized(picture, height, width, name):
    how = getattr(Image.Resampling, name.upper())
    return by_channel(picture, lambda plane: plane.resize((width, height), how))

def padded(picture, height, width, colour):
    image = Image.fromarray(np.from_dlpack(picture))
    return np.array(ImageOps.pad(image, (width, height), Image.Resampling.BILINEAR, tuple(colour)))
`);
const pillow = (picture, size, filter = 'bilinear') =>
  View.from(py.eval('resized')(picture, ...size, filter));

const digestOf = (view) => createHash('sha1').update(view.toTypedArray()).digest('hex');
const CASES = [...seededCases(600), ...EXTREME_CASES];
const expected = CASES.map((each) =>
  digestOf(pillow(pictureOf(strided, each), each.size, each.filter)),
);
const differing = (digests) => CASES.filter((_, at) => digests[at] !== expected[at]);

describe("the bytes are Pillow's", () => {
  test.each([
    ['the addon', strided],
    ['WebAssembly', withoutAddon],
    ['plain JavaScript', withoutWebAssembly],
  ])('with %s', (_, copy) => {
    const resized = ({ size, filter, ...rest }) =>
      copy.resize(pictureOf(copy, rest), { size, filter });
    expect(differing(CASES.map((each) => digestOf(resized(each))))).toEqual([]);
  });

  // A CPU that lacks a set runs its widest instead.
  test.each([
    ['portable', 1],
    ['avx2', 1],
    ['avx512', 2],
  ])('with the %s kernels, on up to %i threads', async (isa, threads) => {
    const printed = await runSource(
      `import { createHash } from 'node:crypto';
      import * as strided from 'strided';
      import { EXTREME_CASES, pictureOf, seededCases } from './packages/image/test/support.mjs';
      for (const { size, filter, ...rest } of [...seededCases(600), ...EXTREME_CASES]) {
        const bytes = strided.resize(pictureOf(strided, rest), { size, filter }).toTypedArray();
        console.log(createHash('sha1').update(bytes).digest('hex'));
      }`,
      { env: { STRIDED_ISA: isa, STRIDED_NUM_THREADS: `${threads}` } },
    );
    expect(differing(printed.split('\n'))).toEqual([]);
  });
});

test.each(FILTERS)('a crop with %s is the middle of the whole result', (filter) => {
  for (const shape of [
    [333, 517, 3],
    [900, 130, 1],
  ]) {
    const picture = pictureOf(strided, { shape });
    const whole = pillow(picture, [101, 150], filter);
    const middle = resize(picture, { size: [101, 150], crop: [64, 97], filter });
    expect(middle.equals(whole.sliced('18:82, 26:123'))).toBe(true);
  }
});

test('a crop that is larger than the picture is padded, with the odd pixel before it', () => {
  const picture = View.fromArray([[1, 2, 3, 4]], 'uint8');
  const options = { size: 'same', crop: [4, 2], background: 9 } as const;
  expect(resize(picture, options).toArray()).toEqual([
    [9, 9],
    [9, 9],
    [2, 3],
    [9, 9],
  ]);
  expect(placementOf([1, 4], options)).toEqual({ scale: [1, 1], offset: [2, -1], size: [4, 2] });
});

test("fit: 'contain' is ImageOps.pad", () => {
  const background = [114, 0, 255];
  for (const { shape, size } of seededCases(200)) {
    const [height, width] = shape.map((side) => side + 40);
    const picture = pictureOf(strided, { shape: [height, width, 3] });
    const frame = size.map((side) => side + 12);
    const padded = View.from(py.eval('padded')(picture, ...frame, background));
    const found = resize(picture, { size: frame, fit: 'contain', background });
    expect(found.equals(padded), `${[height, width]} to ${frame}`).toBe(true);
  }
});

test('normalising is (value / 255 - mean) / std, of the padding too', () => {
  const [mean, std] = [
    [0.485, 0.456, 0.406],
    [0.229, 0.224, 0.225],
  ];
  const picture = pictureOf(strided, { shape: [270, 480, 3] });
  const options = { size: [160, 160], fit: 'contain', background: 114 } as const;
  const bytes = resize(picture, options);
  const planes = resize(picture, { ...options, mean, std, channels: 'first' });
  expect([planes.dtype.name, planes.shape]).toEqual(['float32', [3, 160, 160]]);
  const wanted = '((np.asarray(bytes) / 255 - mean) / std).transpose(2, 0, 1)';
  const error = py.eval(`abs(np.asarray(planes) - ${wanted}).max()`, { bytes, planes, mean, std });
  expect(error).toBeLessThan(1e-6);
});

test('a NumPy array is a picture, and can be the result', () => {
  const picture = pictureOf(strided, { shape: [50, 70, 3] });
  const out = py.eval("np.zeros((3, 20, 30), 'float16')");
  const options = { size: [20, 30], channels: 'first', out } as const;
  expect(resize(py.eval('np.array(picture)', { picture }), options)).toBe(out);
  const found = View.from(out).permuted([1, 2, 0]).copy({ dtype: 'uint8' });
  expect(found.equals(pillow(picture, [20, 30]))).toBe(true);
});
