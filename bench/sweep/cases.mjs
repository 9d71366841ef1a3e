/**
 * The copies of 16 KiB to 16 MiB. A case's source is a dense array of `from` and `shape`, permuted
 * by `axes`; its destination is a dense array of `to`. Its size is that of the larger side.
 */

import { dtype } from '@strided/layout';
import { seeded, shuffled } from '../lib/random.mjs';

const [SMALLEST, LARGEST] = [2 ** 14, 2 ** 24];
const SEEDED_COUNT = 30;

const TRANSPOSED = [1, 0];
const SWAPPED = [1, 0, 2];
const TO_PLANES = [2, 0, 1];
const TO_PIXELS = [1, 2, 0];
const TO_NHWC = [0, 2, 3, 1];
const TO_NCHW = [0, 3, 1, 2];

/** A case. `types` is one dtype, or two such as `uint8 to float32`. */
export function define(name, types, shape, axes = [...shape.keys()]) {
  const [from, to = from] = types.split(' to ');
  const items = shape.reduce((product, extent) => product * extent);
  const bytes = items * Math.max(dtype(from).itemsize, dtype(to).itemsize);
  return { name, from, to, shape, axes, bytes };
}

/** Shapes from real models, video and audio. */
export function namedCases() {
  return [
    define('matrix-128x128', 'float32', [128, 128], TRANSPOSED),
    define('matrix-384x512', 'float32', [384, 512], TRANSPOSED),
    define('matrix-768x768', 'float32', [768, 768], TRANSPOSED),
    define('matrix-512x512-float64', 'float64', [512, 512], TRANSPOSED),
    define('weights-1024x4096-float16', 'float16', [1024, 4096], TRANSPOSED),
    define('weights-768x3072-to-float16', 'float32 to float16', [768, 3072], TRANSPOSED),
    define('conv-weights-to-hwio', 'float32', [256, 256, 3, 3], [2, 3, 1, 0]),
    define('conv-weights-to-ohwi', 'float32', [64, 64, 3, 3], TO_NHWC),
    define('grey-1080p-transposed', 'uint8', [1080, 1920], TRANSPOSED),
    define('rgb-720p-transposed', 'uint8', [720, 1280, 3], SWAPPED),
    define('rgb-224-to-planes', 'uint8', [224, 224, 3], TO_PLANES),
    define('rgba-1080p-to-planes', 'uint8', [1080, 1920, 4], TO_PLANES),
    define('planes-720p-to-rgb', 'uint8', [3, 720, 1280], TO_PIXELS),
    define('rgb-640-to-float-planes', 'uint8 to float32', [640, 640, 3], TO_PLANES),
    define('float-planes-512-to-rgb', 'float32 to uint8', [3, 512, 512], TO_PIXELS),
    define('features-64x56x56-to-nhwc', 'float32', [1, 64, 56, 56], TO_NHWC),
    define('features-8x14x14x256-to-nchw', 'float32', [8, 14, 14, 256], TO_NCHW),
    define('latents-4x64x64-to-nhwc', 'float16', [1, 4, 64, 64], TO_NHWC),
    define('yolo-84x8400', 'float32', [84, 8400], TRANSPOSED),
    define('heads-128x12x64', 'float32', [128, 12, 64], SWAPPED),
    define('keys-512x16x64-float16', 'float16', [512, 16, 64], TO_PIXELS),
    define('mel-80x3000', 'float32', [80, 3000], TRANSPOSED),
    define('stereo-to-planes', 'int16', [48000, 2], TRANSPOSED),
    define('planes-to-stereo', 'float32', [2, 4096], TRANSPOSED),
    define('million-to-uint8', 'float32 to uint8', [1_000_000]),
    define('embeddings-to-float16', 'float32 to float16', [256, 384]),
    define('logits-from-float16', 'float16 to float32', [50257]),
    define('weights-to-bfloat16', 'float32 to bfloat16', [1024, 1024]),
    define('weights-from-bfloat16', 'bfloat16 to float32', [2048, 2048]),
    define('tokens-to-int32', 'int64 to int32', [8, 512]),
    define('table-to-float32', 'float64 to float32', [10000, 32]),
    define('rgb-224-to-float32', 'uint8 to float32', [224, 224, 3]),
    define('audio-to-int16', 'float32 to int16', [480_000]),
    define('embeddings-to-int8', 'float32 to int8', [16, 768]),
  ];
}

const PLAIN = ['uint8', 'int16', 'float32', 'float64'];
const CASTS = [
  'uint8 to float32',
  'int16 to float32',
  'float16 to float32',
  'bfloat16 to float32',
  'float32 to float16',
  'float32 to bfloat16',
  'float32 to uint8',
  'float32 to int16',
  'float32 to float64',
  'float64 to float32',
  'int64 to int32',
  'uint8 to int16',
];

/** Extents of 2 or more, whose product is near `items`. */
function randomShape(rank, items, random) {
  const weights = Array.from({ length: rank }, () => 0.2 + random());
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => Math.max(2, Math.round(items ** (weight / total))));
}

/** A permutation whose size is in the band from `least` to `most` bytes. */
function randomCase(name, types, rank, [least, most], random) {
  const items = Math.sqrt(least * most) / define(name, types, [1]).bytes;
  for (;;) {
    const shape = randomShape(rank, items, random);
    const copy = define(name, types, shape, shuffled([...shape.keys()], random));
    const isMoved = copy.axes.some((axis, place) => axis !== place);
    if (isMoved && copy.bytes >= least && copy.bytes <= most) return copy;
  }
}

/**
 * Permutations of 2 to 5 axes, one in each of thirty equal bands of log size. Every third has a
 * cast. Types and ranks are dealt rather than drawn, so that no seed leaves one out.
 */
export function seededCases(seed) {
  const random = seeded(seed);
  const dealer = (cards) => {
    let deck = [];
    return () => {
      if (deck.length === 0) deck = shuffled(cards, random);
      return deck.pop();
    };
  };
  const [plain, cast, rank] = [PLAIN, CASTS, [2, 3, 4, 5]].map(dealer);
  const edge = (band) => SMALLEST * (LARGEST / SMALLEST) ** (band / SEEDED_COUNT);
  return Array.from({ length: SEEDED_COUNT }, (_, band) => {
    const name = `seeded-${String(band + 1).padStart(2, '0')}`;
    const types = band % 3 === 1 ? cast() : plain();
    return randomCase(name, types, rank(), [edge(band), edge(band + 1)], random);
  });
}

/** Such as `uint8 [4,6,3] (2,0,1) to float32`. */
export function describe({ from, to, shape, axes }) {
  const isMoved = axes.some((axis, place) => axis !== place);
  return `${from} [${shape}]${isMoved ? ` (${axes})` : ''}${from === to ? '' : ` to ${to}`}`;
}
