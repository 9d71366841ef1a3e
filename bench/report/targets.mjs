/** The speed targets, and whether a run meets them. */

import {
  costOfDropping,
  digits,
  meanOf,
  megabytes,
  PEERS,
  percent,
  shareOfLimit,
  speedUp,
  speedUpBeyondNoise,
  times,
  where,
} from './figures.mjs';

const PYTHON = ['NumPy', 'PyTorch'];
const JAVASCRIPT = ['ndarray', 'stdlib'];

/** A reading is `{ value, note }`, or `undefined` if the run has nothing to take it from. */
function ratiosOf(results, peers, ratioOf = speedUp) {
  return results
    .map((result) => ({ value: ratioOf(result, peers), note: result.name }))
    .filter(({ value }) => value !== undefined);
}

function lowest(readings) {
  return readings.toSorted((a, b) => a.value - b.value)[0];
}

function highest(readings) {
  return readings.toSorted((a, b) => b.value - a.value)[0];
}

function geometricMean(readings) {
  if (readings.length === 0) return undefined;
  return { value: meanOf(readings.map(({ value }) => value)), note: `${readings.length} cases` };
}

function verdictOf(work, target, reading, format, isMet) {
  if (reading === undefined) return { work, target, verdict: 'not measured' };
  const { value, note } = reading;
  const verdict = isMet(value) ? 'met' : 'missed';
  return { work, target, value, measured: format(value), note, verdict };
}

function atLeast(work, bound, reading, format = times) {
  return verdictOf(work, `≥ ${format(bound)}`, reading, format, (value) => value >= bound);
}

function atMost(work, bound, reading, format = times) {
  return verdictOf(work, `≤ ${format(bound)}`, reading, format, (value) => value <= bound);
}

function under(work, bound, reading, format) {
  return verdictOf(work, `< ${format(bound)}`, reading, format, (value) => value < bound);
}

/** Beating some peers does not meet a target against all, though losing to one misses it. */
function needingPeers(results, target) {
  const absent = PEERS.filter((peer) => results.some(({ timings }) => timings[peer]?.unable));
  if (absent.length === 0 || target.value === undefined) return target;
  const verdict = target.verdict === 'met' ? 'not measured' : target.verdict;
  return { ...target, verdict, note: `${target.note}; without ${absent.join(' or ')}` };
}

function sharesOf(copies, results) {
  return copies
    .map((copy) => ({ value: shareOfLimit(copy, results), note: copy.name }))
    .filter(({ value }) => value !== undefined);
}

function sweepTargets(results) {
  const [one, all] = ['one-thread', 'all-threads'].map((threading) =>
    where(results, { suite: 'sweep', threading }),
  );
  const ratios = ratiosOf(one, PEERS);
  const worstOnAll = (peers) => lowest(ratiosOf(all, peers, speedUpBeyondNoise));
  return [
    needingPeers(
      one,
      atLeast('The sweep, one thread, against the best peer: mean', 1.3, geometricMean(ratios)),
    ),
    needingPeers(
      one,
      atLeast('The sweep, one thread, against the best peer: worst', 0.95, lowest(ratios)),
    ),
    atLeast('The sweep, all threads, against one thread: worst', 1, worstOnAll(['one thread'])),
    needingPeers(
      all,
      atLeast('The sweep, all threads, against the best peer: worst', 1, worstOnAll(PEERS)),
    ),
  ];
}

function permutationTargets(results) {
  const wanted = {
    suite: 'copy',
    isPermutation: true,
    destination: 'reused',
    threading: 'one-thread',
  };
  const copies = where(results, wanted);
  const [work, shares] = ['Permutations, one thread, against', sharesOf(copies, results)];
  return [
    atLeast(`${work} the limit: mean`, 0.55, geometricMean(shares), percent),
    atLeast(`${work} the limit: worst`, 0.4, lowest(shares), percent),
    needingPeers(
      copies,
      atLeast(`${work} the best peer: mean`, 3, geometricMean(ratiosOf(copies, PEERS))),
    ),
  ];
}

function copyTargets(results, destination) {
  const all = where(results, { suite: 'copy', destination, threading: 'all-threads' });
  const named = where(all, { group: 'named' });
  const transposes = all.filter(({ name }) => /^transpose-.*-(pow2|odd)$/.test(name));
  const work = `All threads, ${destination}, against`;
  const targets = [
    atLeast(`${work} the best peer: worst`, 1, lowest(ratiosOf(all, PEERS))),
    atLeast(
      `${work} NumPy and PyTorch: worst 2-d transpose`,
      3,
      lowest(ratiosOf(transposes, PYTHON)),
    ),
    atLeast(
      `${work} NumPy and PyTorch: mean of named`,
      2.5,
      geometricMean(ratiosOf(named, PYTHON)),
    ),
  ];
  return targets
    .slice(0, destination === 'cold' ? 1 : 3)
    .map((target) => needingPeers(all, target));
}

function handOffTargets(results) {
  const cost = (id) =>
    ratiosOf(where(results, { id }), ['inside Python']).map(({ value, note }) => ({
      value: 1 / value,
      note,
    }))[0];
  return [
    atMost('Handing a view to NumPy: time over that inside Python', 10, cost('hand-off/numpy')),
    atMost('Handing a view to PyTorch: time over that inside Python', 10, cost('hand-off/pytorch')),
  ];
}

function speedTargets(results) {
  const ratios = (wanted, peers) => ratiosOf(where(results, wanted), peers);
  const worst = (work, bound, wanted, peer) =>
    atLeast(`${work}, against ${peer}`, bound, lowest(ratios(wanted, [peer])));
  const copies = { suite: 'copy', destination: 'reused', threading: 'one-thread' };
  const square = { ...copies, name: 'transpose-float32-pow2' };
  const layouts = ratios({ suite: 'layout' }, ['cuda.core']);
  return [
    atLeast(
      'One thread, reused, against ndarray and stdlib: mean',
      10,
      geometricMean(ratios(copies, JAVASCRIPT)),
    ),
    worst('4096x4096 float32 transpose, one thread', 2, square, 'NumPy'),
    atLeast(
      '4096x4096 float32 transpose, one thread, against the limit',
      0.5,
      sharesOf(where(results, square), results)[0],
      percent,
    ),
    worst('uint8 HWC to normalised float32 CHW', 4, { suite: 'normalise' }, 'JS loop'),
    worst('uint8 HWC to normalised float32 CHW', 3, { suite: 'normalise' }, 'NumPy'),
    worst('Copies of 64 to 64K elements', 1, { suite: 'small' }, 'NumPy'),
    atLeast('Layout operations, against cuda.core: worst', 1.2, lowest(layouts)),
    atLeast('Layout operations, against cuda.core: mean', 2, geometricMean(layouts)),
    worst('View of a typed array', 2, { id: 'view/typed-array' }, 'ndarray'),
    worst('View of a typed array', 2, { id: 'view/typed-array' }, 'stdlib'),
    worst('View of a NumPy array', 1, { id: 'view/numpy' }, 'cuda.core'),
    worst('View of a PyTorch tensor', 3, { id: 'view/pytorch' }, 'NumPy'),
    worst('View of a PyTorch tensor', 0.7, { id: 'view/pytorch' }, 'cuda.core'),
  ];
}

function costTargets(results) {
  const worst = (wanted, read) => highest(where(results, wanted).map(read));
  const growth = (wanted, from, to, less = 0) =>
    worst(wanted, ({ timings, name }) => ({
      value: timings[to].median / timings[from].median - less,
      note: name,
    }));
  const memory = worst({ suite: 'memory' }, ({ extraBytes, threads }) => ({
    value: extraBytes / 2 ** 20 / threads,
    note: 'peak over all copy cases',
  }));
  const stall = worst({ suite: 'stall' }, ({ gapsMs, idleGapsMs }) => ({
    value: Math.max(...gapsMs),
    note: `${digits(Math.max(...idleGapsMs))} ms with no copy`,
  }));
  return [
    // "The same time" needs a margin for noise.
    atMost(
      'View of a NumPy array: time at 1 GiB over 1 KiB',
      1.1,
      growth({ id: 'view/numpy' }, 'Strided', 'Strided, 1 GiB'),
    ),
    atMost('Extra memory of a copy, a thread', 2, memory, (mib) => `${digits(mib)} MiB`),
    atMost(
      'Time for ten times the data',
      12,
      growth({ suite: 'scaling' }, '1x the data', '10x the data'),
    ),
    under(
      'Importing @strided/memoryview: added to a bare start',
      1 / 3,
      growth({ suite: 'startup' }, 'bare Node', 'with the import', 1),
      percent,
    ),
    under('Longest stall during a 1 GiB copyAsync', 5, stall, (ms) => `${digits(ms)} ms`),
  ];
}

function droppedTargets(results) {
  const loops = where(results, { suite: 'dropped' });
  const worst = (read) => highest(loops.map((loop) => ({ value: read(loop), note: loop.name })));
  const peak = worst(({ peakBytes }) => peakBytes);
  return [
    atMost('300 dropped 8 MiB results: time over that with close()', 1.5, worst(costOfDropping)),
    under('300 dropped 8 MiB results: peak memory', 400e6, peak, megabytes),
  ];
}

function batchTargets(results) {
  const worst = (wanted, peers) => lowest(ratiosOf(where(results, wanted), peers));
  const growth = (group, from, to) =>
    highest(
      where(results, { suite: 'file', group }).map(({ timings, name }) => ({
        value: timings[to].median / timings[from].median,
        note: name,
      })),
    );
  const memory = where(results, { suite: 'file', group: 'memory' }).map(({ extraBytes, name }) => ({
    value: extraBytes / 2 ** 20,
    note: name,
  }));
  return [
    ...['take', 'concat', 'stack'].map((group) =>
      atLeast(
        `${group}, one thread, against NumPy: worst`,
        1,
        worst({ suite: 'batch', group }, ['NumPy']),
      ),
    ),
    atLeast(
      'Padding token lists, against JS loop: worst',
      1,
      worst({ suite: 'batch', group: 'pad' }, ['JS loop']),
    ),
    atLeast(
      'Loading 1 GiB, against NumPy and safetensors: worst',
      1,
      worst({ suite: 'file', group: 'load' }, ['NumPy', 'safetensors']),
    ),
    atLeast(
      'Saving 1 GiB, against NumPy and safetensors: worst',
      1,
      worst({ suite: 'file', group: 'save' }, ['NumPy', 'safetensors']),
    ),
    atMost('Extra memory to save 1 GiB', 64, highest(memory), (mib) => `${digits(mib)} MiB`),
    atMost('Mapping a file: time at 4 GiB over 1 MiB', 1.1, growth('map', '1 MiB', '4 GiB')),
    atMost(
      'Time for ten times the tensors in a file',
      12,
      growth('count', '1x the tensors', '10x the tensors'),
    ),
  ];
}

function withoutAddonTargets(results) {
  const ratios = (group, peer) => ratiosOf(where(results, { suite: 'javascript', group }), [peer]);
  const [size] = where(results, { suite: 'javascript', group: 'size' }).map((bundle) => ({
    value: bundle.gzippedBytes / 1024,
    note: `${digits(bundle.minifiedBytes / 1024)} KiB minified`,
  }));
  return [
    atLeast(
      'Without the addon, named copies, against ndarray: mean',
      1.5,
      geometricMean(ratios('copy', 'ndarray')),
    ),
    atLeast(
      'Without the addon, normalising, against JS loop: worst',
      1,
      lowest(ratios('normalise', 'JS loop')),
    ),
    atMost(
      'A bundle that makes a view and copies it, gzipped',
      48,
      size,
      (kib) => `${digits(kib)} KiB`,
    ),
  ];
}

/** Every target, with what was measured and the verdict: `met`, `missed` or `not measured`. */
export function judge(results) {
  return [
    ...sweepTargets(results),
    ...permutationTargets(results),
    ...['reused', 'cached', 'cold'].flatMap((destination) => copyTargets(results, destination)),
    ...handOffTargets(results),
    ...speedTargets(results),
    ...costTargets(results),
    ...droppedTargets(results),
    ...batchTargets(results),
    ...withoutAddonTargets(results),
  ];
}
