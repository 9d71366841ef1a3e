// Seeded pictures, for any copy of Strided.
import * as buffer from '@strided/buffer';
import * as image from '@strided/image';
import * as memoryview from '@strided/memoryview';
import { dice } from '../../layout/test/differential/chains.mjs';

/** The checkout's own copy. */
export const strided = { ...buffer, ...image, ...memoryview };

export const FILTERS = ['nearest', 'box', 'bilinear', 'bicubic', 'lanczos'];

/** Random bytes; or only 0 and 255, which make the sharper filters overshoot. */
export function noise(size, seed = 1, isHarsh = false) {
  const bytes = new Uint8Array(size);
  for (let at = 0, state = Math.imul(seed, 0x9e3779b1) | 1; at < size; at++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    bytes[at] = isHarsh ? -((state >> 8) & 1) : state >> 8;
  }
  return bytes;
}

/** Each gives a picture of this shape over bytes that are enough for four channels. */
const LAYOUTS = {
  dense: (view, [h, w, c]) => view([h, w, c]),
  'without its alpha': (view, [h, w, c]) => view([h, w, 4]).sliced(`:, :, :${c}`),
  'with its channels reversed': (view, [h, w, c]) => view([h, w, 4]).sliced(`:, :, ${c - 1}::-1`),
  'upside down': (view, shape) => view(shape).sliced('::-1'),
  mirrored: (view, shape) => view(shape).sliced(':, ::-1'),
  planar: (view, [h, w, c]) => view([c, h, w]).permuted([1, 2, 0]),
  transposed: (view, [h, w, c]) => view([w, h, c]).permuted([1, 0, 2]),
  'of one repeated row': (view, [h, w, c]) => view([1, w, c]).broadcastTo([h, w, c]),
};

export function pictureOf({ StridedMemoryView }, { shape, layout = 'dense', seed = 1 }) {
  const view = (whole) => {
    const bytes = noise(whole[0] * whole[1] * whole[2], seed, seed % 3 === 0);
    return StridedMemoryView.fromTypedArray(bytes, { shape: whole });
  };
  return LAYOUTS[layout](view, shape);
}

/** Sizes up and down, with every filter, number of channels and layout. */
export function seededCases(count) {
  return Array.from({ length: count }, (_, at) => {
    const d = dice(at + 1);
    const pair = () => d.list(2, () => d.between(1, d.pick([3, 20, 90, 300])));
    const [shape, size] = [[...pair(), d.between(1, 4)], pair()];
    if (d.oneIn(6)) size[at % 2] = shape[at % 2];
    const layout = d.oneIn(3) ? 'dense' : d.pick(Object.keys(LAYOUTS));
    return { shape, size, layout, filter: FILTERS[at % 5], seed: at + 1 };
  });
}

/** Slivers, strips, huge windows, and both sides of the rule for which pass goes first. */
export const EXTREME_CASES = [
  [
    [1, 70_000, 3],
    [2, 5],
  ],
  [
    [70_000, 1, 1],
    [3, 4],
  ],
  [
    [2, 3, 4],
    [5, 9000],
  ],
  [
    [3, 2, 2],
    [9000, 5],
  ],
  [
    [1, 1, 3],
    [70, 70],
  ],
  [
    [900, 700, 3],
    [1, 1],
  ],
  [
    [2500, 300, 3],
    [2, 3],
  ],
  [
    [3000, 200, 1],
    [3, 40],
  ],
  [
    [9000, 900, 1],
    [100, 700],
  ],
  [
    [20, 40_000, 1],
    [7, 9000],
  ],
  [
    [5000, 7, 3],
    [7, 600],
  ],
  [
    [300, 200, 3],
    [100, 100],
  ],
  [
    [301, 200, 3],
    [100, 100],
  ],
  [
    [1080, 1920, 3],
    [256, 455],
  ],
].flatMap(([shape, size], at) =>
  ['nearest', FILTERS[1 + (at % 4)]].map((filter) => ({ shape, size, filter, seed: at + 1 })),
);
