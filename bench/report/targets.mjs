/** The speed targets, and whether a run meets them. */

import {
  costOfDropping,
  digits,
  megabytes,
  PEERS,
  percent,
  shareOfLimit,
  size,
  speedUpBeyondNoise,
  where,
} from './figures.mjs';
import {
  atLeast,
  atMost,
  geometricMean,
  highest,
  lowest,
  needing,
  ratiosOf,
  readingsOf,
  under,
} from './verdicts.mjs';

function sweepTargets(results) {
  const one = where(results, { suite: 'sweep', threading: 'one-thread' });
  const all = where(results, { suite: 'sweep', threading: 'all-threads' });
  const ratios = ratiosOf(one, PEERS);
  const worstOnAll = (peers) => lowest(readingsOf(all, (copy) => speedUpBeyondNoise(copy, peers)));
  const [onOne, onAll] = ['The sweep, one thread, against', 'The sweep, all threads, against'];
  return [
    needing(PEERS, one, atLeast(`${onOne} the best peer: mean`, 1.3, geometricMean(ratios))),
    needing(PEERS, one, atLeast(`${onOne} the best peer: worst`, 0.95, lowest(ratios))),
    atLeast(`${onAll} one thread: worst`, 1, worstOnAll(['one thread'])),
    needing(PEERS, all, atLeast(`${onAll} the best peer: worst`, 1, worstOnAll(PEERS))),
  ];
}

function largeCopyTargets(results, instructionSet) {
  const copies = where(results, { suite: 'copy', threading: 'one-thread' });
  const permutations = where(copies, { isPermutation: true });
  const shares = readingsOf(permutations, (copy) => shareOfLimit(copy, results));
  const share = instructionSet === 'avx512' ? 0.7 : 0.6;
  const work = 'Large permutations, one thread, against';
  return [
    atLeast(`${work} the limit: mean`, share, geometricMean(shares), percent),
    atLeast(`${work} the limit: worst`, 0.45, lowest(shares), percent),
    needing(
      PEERS,
      permutations,
      atLeast(`${work} the best peer: mean`, 2, geometricMean(ratiosOf(permutations, PEERS))),
    ),
    atLeast(
      'A large dense copy, one thread, against the best C loop: worst',
      0.95,
      lowest(ratiosOf(where(copies, { isDense: true }), ['C loop'])),
    ),
    atLeast(
      'A transposing cast, against the same with no cast: worst',
      0.8,
      lowest(ratiosOf(where(results, { suite: 'cast' }), ['no cast'])),
    ),
  ];
}

function browserTargets(results) {
  const ratios = (wanted) => ratiosOf(where(results, { suite: 'browser', ...wanted }), ['JS loop']);
  return [
    atLeast(
      'In Chromium, pictures and byte transposes, against JS loop: mean',
      3,
      geometricMean(ratios({ group: 'picture' })),
    ),
    atLeast('In Chromium, any copy, against JS loop: worst', 1, lowest(ratios({}))),
  ];
}

function pictureTargets(results) {
  const worst = (work, suite, peer, bound) =>
    atLeast(
      `${work}, against ${peer}: worst`,
      bound,
      lowest(ratiosOf(where(results, { suite }), [peer])),
    );
  const work = "A picture to a model's input";
  const extra = highest(
    readingsOf(where(results, { suite: 'memory' }), ({ extraBytes }) => extraBytes),
  );
  return [
    worst(work, 'resize', 'Pillow', 5),
    worst(work, 'resize', 'PyTorch', 1.2),
    worst(work, 'resize', 'sharp', 2),
    worst(`${work} in Chromium`, 'browser-resize', 'pica', 1),
    worst('NV12 to RGB', 'yuv', 'OpenCV', 1),
    under('Extra memory of a resize on one thread: most', 4 * 2 ** 20, extra, size),
  ];
}

/** The targets on the worst of some results, each against the fastest of some peers. */
function peerTargets(results) {
  const worst = (work, bound, wanted, peers) =>
    atLeast(work, bound, lowest(ratiosOf(where(results, wanted), peers)));
  const savers = ['NumPy', 'safetensors'];
  return [
    worst('uint8 HWC to normalised float32 CHW, against JS loop', 4, { suite: 'normalise' }, [
      'JS loop',
    ]),
    worst('take, concat and stack, against NumPy: worst', 1, { suite: 'batch' }, ['NumPy']),
    worst('Padding token lists, against JS loop: worst', 1, { suite: 'batch' }, ['JS loop']),
    worst('Loading 1 GiB, against NumPy and safetensors: worst', 1, { group: 'load' }, savers),
    worst('Saving 1 GiB, against NumPy and safetensors: worst', 1, { group: 'save' }, savers),
    worst('View of a NumPy array, against cuda.core', 1, { id: 'view/numpy' }, ['cuda.core']),
    worst('View of a PyTorch tensor, against NumPy', 3, { id: 'view/pytorch' }, ['NumPy']),
  ];
}

function modelTargets(results) {
  const against = (peer, wanted) => lowest(ratiosOf(where(results, wanted), [peer]));
  const most = (wanted, read) => highest(readingsOf(where(results, wanted), read));
  const [served, converted] = [{ id: 'served/large' }, { id: 'model/convert' }];
  const growth = most(
    { suite: 'growth' },
    ({ timings }) => timings['ten times'].median / timings.few.median,
  );
  return [
    atMost(
      'One tensor of a served model: bytes beyond it and the header',
      2 ** 20,
      most({ id: 'served/one' }, ({ unaskedBytes }) => unaskedBytes),
      size,
    ),
    atLeast('A served tensor of 1 GiB, against fetch', 0.9, against('fetch', served)),
    atMost(
      'A served tensor of 1 GiB: extra memory',
      64 * 2 ** 20,
      most(served, ({ extraBytes }) => extraBytes),
      size,
    ),
    atLeast(
      'Dequantising on one thread, against gguf: worst',
      5,
      against('gguf', { group: 'dequantise' }),
    ),
    atLeast(
      'Loading a checkpoint of 1 GiB, against PyTorch',
      1,
      against('PyTorch', { id: 'model/load' }),
    ),
    atLeast(
      'Converting a PyTorch checkpoint of 2 GiB, against PyTorch',
      1,
      against('PyTorch', converted),
    ),
    under(
      'Converting a PyTorch checkpoint of 2 GiB: peak memory',
      300e6,
      most(converted, ({ peakBytes }) => peakBytes),
      megabytes,
    ),
    atMost('Ten times the appends or the tensors: time over that of the fewer', 12, growth),
  ];
}

function costTargets(results) {
  const worst = (suite, read) => highest(readingsOf(where(results, { suite }), read));
  const handOff = worst(
    'hand-off',
    ({ timings }) => timings.Strided && timings.Strided.median / timings['inside Python'].median,
  );
  const [stall] = where(results, { suite: 'stall' }).map(({ gapsMs, idleGapsMs }) => ({
    value: Math.max(...gapsMs),
    note: `${digits(Math.max(...idleGapsMs))} ms with no copy`,
  }));
  const [bundle] = where(results, { suite: 'bundle' }).map(({ gzippedBytes, minifiedBytes }) => ({
    value: gzippedBytes / 1024,
    note: `${digits(minifiedBytes / 1024)} KiB minified`,
  }));
  const peak = worst('dropped', ({ peakBytes }) => peakBytes);
  const dropped = '300 dropped 8 MiB results';
  return [
    atMost('Handing a view to NumPy or PyTorch: time over that inside Python', 10, handOff),
    atMost(`${dropped}: time over that with close()`, 1.5, worst('dropped', costOfDropping)),
    under(`${dropped}: peak memory`, 400e6, peak, megabytes),
    under('Longest stall during a 1 GiB copyAsync', 5, stall, (ms) => `${digits(ms)} ms`),
    atMost(
      'A bundle that makes a view and copies it, gzipped',
      64,
      bundle,
      (kib) => `${digits(kib)} KiB`,
    ),
  ];
}

/** Every target, with what was measured and the verdict: `met`, `missed` or `not measured`. */
export function judge(results, instructionSet) {
  return [
    ...sweepTargets(results),
    ...largeCopyTargets(results, instructionSet),
    ...browserTargets(results),
    ...pictureTargets(results),
    ...peerTargets(results),
    ...modelTargets(results),
    ...costTargets(results),
  ];
}
