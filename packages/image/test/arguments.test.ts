import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { pictureOf, strided } from './support.mjs';

const { placementOf, resize, resizeAsync, StridedMemoryView: View } = strided;
const rgb = pictureOf(strided, { shape: [30, 40, 3] });
const size = [4, 6];

describe('the shape of the result', () => {
  test.each([
    [[480, 640], { size: { shortestEdge: 256 } }, [256, 341]],
    [[640, 480], { size: { shortestEdge: 256 } }, [341, 256]],
    [[480, 640], { size: { shortestEdge: 800, longestEdge: 1333 } }, [800, 1066]],
    [[1080, 1920], { size: { shortestEdge: 800, longestEdge: 1333 } }, [750, 1333]],
    [[1080, 1920], { size: { longestEdge: 640 } }, [360, 640]],
    [[1, 5000], { size: { longestEdge: 100 } }, [1, 100]],
    [[1, 5000], { size: [64, 64], fit: 'contain' }, [64, 64]],
    [[480, 640], { size: { shortestEdge: 256 }, crop: [224, 200] }, [224, 200]],
    [[48, 64], { size: 'same' }, [48, 64]],
  ])('%j with %j is %j', (shape, options, wanted) => {
    expect(placementOf(shape, options).size).toEqual(wanted);
    expect(resize(View.zeros(shape, 'uint8'), options).shape).toEqual(wanted);
  });

  test('a list gives a batch, whose pictures may differ in size', () => {
    const pictures = [rgb, pictureOf(strided, { shape: [9, 5, 3], layout: 'planar' })];
    const options = { size, fit: 'contain', channels: 'first', std: 0.5 } as const;
    const batch = resize(pictures, options);
    expect(batch.shape).toEqual([2, 3, 4, 6]);
    expect(batch.equals(View.stack(pictures.map((each) => resize(each, options))))).toBe(true);
  });

  test('a picture with no axis of channels gets none', () => {
    const grey = rgb.sliced(':, :, 1');
    const found = resize([grey], { size, channels: 'first' });
    expect(found.equals(resize([rgb], { size }).sliced('..., 1'))).toBe(true);
  });
});

test.each([
  { size: [64, 64], fit: 'contain' },
  { size: { shortestEdge: 90 }, crop: [80, 80] },
  { size: [50, 120] },
] as const)('placementOf says where a spot lands with %j', (options) => {
  const picture = View.zeros([300, 500], 'uint8');
  picture.sliced('100:120, 200:220').fill(255);
  const { scale, offset } = placementOf([300, 500], options);
  const rows = resize(picture, options).toArray() as number[][];
  const points = rows.flatMap((row, y) => row.map((value, x) => [y + 0.5, x + 0.5, value]));
  const sum = (of) => points.reduce((total, point) => total + of(point) * point[2], 0);
  for (const [axis, centre] of [110, 210].entries())
    expect(sum((point) => point[axis]) / sum(() => 1)).toBeCloseTo(
      centre * scale[axis] + offset[axis],
      1,
    );
});

test('values stay from 0 to 255 without mean or std, and std: 1 scales them to 1', () => {
  const white = View.zeros([3, 3], 'uint8').fill(255);
  const corner = (options) => resize(white, { size, ...options }).get(0, 0);
  expect([{ dtype: 'float32' }, { std: 1 }, { mean: 0.25 }].map(corner)).toEqual([255, 1, 0.75]);
});

const zeros = (shape, dtype = 'uint8') => View.zeros(shape, dtype);

test.each([
  ['no size', rgb, { size: undefined }, 'ERR_ARGUMENT', 'size must be [height, width]'],
  ['a number for a size', rgb, { size: 224 }, 'ERR_ARGUMENT', '{ shortestEdge }'],
  ['a size of zero', rgb, { size: [0, 6] }, 'ERR_ARGUMENT', 'an integer from 1'],
  ['a fraction', rgb, { size: [4.5, 6] }, 'ERR_ARGUMENT', '[4.5, 6]'],
  ['an edge of zero', rgb, { size: { shortestEdge: 0 } }, 'ERR_ARGUMENT', 'shortestEdge must'],
  [
    'a misspelt edge',
    rgb,
    { size: { shortestEdge: 4, longest_edge: 9 } },
    'ERR_ARGUMENT',
    "'longestEdge'?",
  ],
  ['a crop of zero', rgb, { crop: [4, 0] }, 'ERR_ARGUMENT', 'crop must'],
  ['too long a side', rgb, { size: [2 ** 20 + 1, 1] }, 'ERR_ARGUMENT', '1048576'],
  [
    'too many pixels',
    rgb,
    { size: [2 ** 15, 2 ** 14] },
    'ERR_ARGUMENT',
    'past the limit of 268435456',
  ],
  [
    'a sliver that would grow too long',
    zeros([1, 9000, 3]),
    { size: { shortestEdge: 224 } },
    'ERR_ARGUMENT',
    'longestEdge',
  ],
  ['an unknown option', rgb, { filters: 'box' }, 'ERR_ARGUMENT', "did you mean 'filter'"],
  ['an unknown filter', rgb, { filter: 'cubic' }, 'ERR_ARGUMENT', "'bicubic'"],
  ['an unknown fit', rgb, { fit: 'cover' }, 'ERR_ARGUMENT', "'fill' or 'contain'"],
  ['a background past a byte', rgb, { background: 256 }, 'ERR_ARGUMENT', 'from 0 to 255'],
  ['a deviation of zero', rgb, { std: [1, 0, 1] }, 'ERR_ARGUMENT', 'other than 0'],
  ['a mean that is NaN', rgb, { mean: Number.NaN }, 'ERR_ARGUMENT', 'finite'],
  [
    'three means for RGBA',
    zeros([9, 9, 4]),
    { mean: [0, 0, 0], out: undefined },
    'ERR_ARGUMENT',
    'drops the alpha',
  ],
  ['normalised bytes', rgb, { mean: 0.5 }, 'ERR_DTYPE', 'uint8 cannot hold normalised'],
  ['int8', rgb, { dtype: 'int8', out: undefined }, 'ERR_DTYPE', 'int8 cannot hold'],
  ['a dtype that out lacks', rgb, { dtype: 'float32' }, 'ERR_DTYPE', 'but out is uint8'],
  [
    'an out of another shape',
    rgb,
    { size: [6, 4] },
    'ERR_LAYOUT',
    '[6, 4, 3], but out has [4, 6, 3]',
  ],
  ['out and a resource', rgb, { memoryResource: strided.hostMemory }, 'ERR_ARGUMENT', 'not both'],
  ['a read-only out', rgb, { out: zeros([3]).broadcastTo([4, 6, 3]) }, 'ERR_READONLY', 'read-only'],
  [
    'an out that overlaps itself',
    rgb,
    { out: View.fromTypedArray(new Uint8Array(99), { shape: [4, 6, 3], strides: [3, 3, 1] }) },
    'ERR_LAYOUT',
    'overlap',
  ],
  ['floats', zeros([9, 9, 3], 'float32'), {}, 'ERR_DTYPE', 'must be uint8, got float32'],
  ['flat bytes', new Uint8Array(27), {}, 'ERR_LAYOUT', 'fromTypedArray()'],
  ['planes', zeros([3, 9, 9]), {}, 'ERR_LAYOUT', 'permuted([1, 2, 0])'],
  ['a batch in one array', zeros([2, 9, 9, 3]), {}, 'ERR_LAYOUT', 'as a list'],
  ['an empty picture', zeros([0, 9, 3]), {}, 'ERR_LAYOUT', 'each side needs from 1'],
  ['an empty list', [], {}, 'ERR_ARGUMENT', 'got 0'],
  ['a bad second picture', [rgb, zeros([9, 9, 3], 'int8')], {}, 'ERR_DTYPE', 'picture 1 must'],
  [
    'results that differ',
    [rgb, zeros([9, 9, 3])],
    { size: { shortestEdge: 3 } },
    'ERR_LAYOUT',
    'picture 1 becomes [3, 3, 3]',
  ],
])('%s is refused, and nothing is written', async (_, picture, changes, code, message) => {
  const out = zeros([4, 6, 3]).fill(7);
  const options = { size, out, ...changes };
  expectError(() => resize(picture, options), code, message);
  await expectRejection(resizeAsync(picture, options), code, message);
  expect(new Set(out.toTypedArray())).toEqual(new Set([7]));
});

test('a huge size is fine if the crop is small, since the rest is not computed', () => {
  const grey = View.zeros([2, 2], 'uint8').fill(80);
  expect(resize(grey, { size: [2 ** 20, 2 ** 20], crop: [1, 2] }).toArray()).toEqual([[80, 80]]);
});
