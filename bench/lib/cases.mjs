/**
 * The large copies. A case's source is a dense array of `shape`, cut by `slices` (start, stop and
 * step for each leading axis), then permuted by `axes` or repeated to `broadcast`.
 */

import { dtype as dtypeOf, StridedLayout, slice } from '@strided/layout';
import { shaped } from './memory.mjs';
import { seeded, shuffled } from './random.mjs';

const MIB = 2 ** 20;
const WHOLE = [null, null, 1];
const REVERSED = [null, null, -1];
const EVERY_SECOND = [null, null, 2];
const RECORD = [
  ['id', 'int32'],
  ['flag', 'int8'],
];

/** Applies a case to a dense layout or view. */
function arrange(dense, { slices = [], axes, broadcast }) {
  const cut = dense.sliced(...slices.map((bounds) => slice(...bounds)));
  if (broadcast) return cut.broadcastTo(broadcast);
  return axes ? cut.permuted(axes) : cut;
}

function define(name, dtype, shape, steps = {}) {
  const { itemsize } = dtypeOf(dtype);
  const dense = StridedLayout.dense(shape, itemsize);
  const layout = arrange(dense, steps);
  const [bytes, sourceBytes] = [layout.volume * itemsize, dense.volume * itemsize];
  return { name, dtype, shape, ...steps, layout, bytes, sourceBytes };
}

/** A case's source, over a block. */
export function sourceOf(copy, memory) {
  return arrange(shaped(memory, copy.dtype, copy.shape), copy);
}

/** The size of a block that holds either side of any of the cases. */
export function roomFor(cases) {
  return Math.max(...cases.flatMap(({ bytes, sourceBytes }) => [bytes, sourceBytes]));
}

/** The named cases. Each writes at least 32 MiB, or far less if `quick`. */
export function namedCases(quick) {
  const n = (extent) => (quick ? (extent >> 4) | (extent & 1) : extent);
  const transposes = [
    ['uint8', [4096, 8192], [5801, 5807]],
    ['int16', [4096, 4096], [4099, 4111]],
    ['float32', [4096, 4096], [3001, 2999]],
    ['float64', [2048, 2048], [2053, 2063]],
  ].flatMap(([dtype, even, odd]) => [
    define(`transpose-${dtype}-pow2`, dtype, even.map(n), { axes: [1, 0] }),
    define(`transpose-${dtype}-odd`, dtype, odd.map(n), { axes: [1, 0] }),
  ]);
  const images = [
    ['uint8', 3, 40],
    ['uint8', 4, 28],
    ['float32', 3, 10],
    ['float32', 4, 7],
  ].flatMap(([dtype, c, batch]) => {
    const [h, w] = [n(480), n(640)];
    return [
      define(`nhwc-to-nchw-${dtype}-c${c}`, dtype, [batch, h, w, c], { axes: [0, 3, 1, 2] }),
      define(`nchw-to-nhwc-${dtype}-c${c}`, dtype, [batch, c, h, w], { axes: [0, 2, 3, 1] }),
    ];
  });
  const inner = [n(500), n(3500), 1];
  return [
    define('contiguous', 'float32', [n(4096), n(4096)]),
    define('contiguous-256-mib', 'float32', [n(8192), n(8192)]),
    ...transposes,
    ...images,
    define('attention-heads', 'float32', [8, n(1024), 16, 64], { axes: [0, 2, 1, 3] }),
    define('permute-5d', 'float32', [16, 24, n(32), 28, n(36)], { axes: [3, 0, 4, 2, 1] }),
    define('permute-6d', 'float32', [12, n(16), 10, n(18), 14, 20], { axes: [4, 1, 5, 0, 3, 2] }),
    define('every-second', 'float32', [n(4096) * n(4096)], { slices: [EVERY_SECOND] }),
    define('reversed-row-order', 'float32', [n(3000), n(3000)], { slices: [REVERSED] }),
    define('reversed-within-rows', 'float32', [n(3000), n(3000)], { slices: [WHOLE, REVERSED] }),
    define('crop', 'float32', [n(4000), n(4000)], { slices: [inner, inner] }),
    define('broadcast', 'float32', [1, n(3000)], { broadcast: [n(3000), n(3000)] }),
    define('transpose-5-byte-records', RECORD, [n(2600), n(2600)], { axes: [1, 0] }),
  ];
}

function randomCase(name, bytes, random) {
  const dtype = ['uint8', 'int16', 'float32', 'float64'][Math.floor(random() * 4)];
  const weights = Array.from({ length: 2 + Math.floor(random() * 5) }, () => 0.2 + random());
  const total = weights.reduce((sum, weight) => sum + weight);
  const volume = bytes / dtypeOf(dtype).itemsize;
  const shape = weights.map((weight) => Math.ceil(volume ** (weight / total)));
  const copy = define(name, dtype, shape, { axes: shuffled([...shape.keys()], random) });
  return copy.layout.isContiguousC ? randomCase(name, bytes, random) : copy;
}

/** Twelve seeded permutations of 2 to 6 axes. Each writes at least 16 MiB, unless `quick`. */
export function permutationCases(quick) {
  const random = seeded(3);
  return Array.from({ length: 12 }, (_, index) => {
    const name = `permutation-${String(index + 1).padStart(2, '0')}`;
    return randomCase(name, quick ? MIB / 16 : 16 * MIB, random);
  });
}

/** Whether a case only reorders the axes of a dense array. */
export function isPermutation({ axes }) {
  return axes !== undefined;
}
