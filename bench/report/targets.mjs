/** The speed targets, and whether a run meets them. */

import { digits, percent, speedUp, times, where } from './figures.mjs';

const PYTHON = ['NumPy', 'PyTorch'];
const JAVASCRIPT = ['ndarray', 'stdlib'];

/** A reading is `{ value, note }`, or `undefined` if the run has nothing to take it from. */
function ratiosOf(results, peers) {
  return results
    .map((result) => ({ value: speedUp(result, peers), note: result.name }))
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
  const logs = readings.reduce((sum, { value }) => sum + Math.log(value), 0);
  return { value: Math.exp(logs / readings.length), note: `${readings.length} cases` };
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

/** Beating NumPy alone does not meet a target against both, though losing to it misses one. */
function needingPyTorch(results, target) {
  const isThere = results.every(({ timings }) => timings.PyTorch?.median !== undefined);
  if (isThere || target.value === undefined) return target;
  const verdict = target.verdict === 'met' ? 'not measured' : target.verdict;
  return { ...target, verdict, note: `${target.note}; against NumPy alone` };
}

function copyTargets(results, destination) {
  const one = where(results, { suite: 'copy', destination, threading: 'one-thread' });
  const all = where(results, { suite: 'copy', destination, threading: 'all-threads' });
  const named = (copies) => where(copies, { group: 'named' });
  const transposes = all.filter(({ name }) => /^transpose-.*-(pow2|odd)$/.test(name));
  const single = `One thread, ${destination}, against memcpy`;
  const parallel = `All threads, ${destination}, against NumPy and PyTorch`;
  return [
    atLeast(`${single}: mean`, 0.7, geometricMean(ratiosOf(one, ['memcpy'])), percent),
    atLeast(`${single}: worst named`, 0.4, lowest(ratiosOf(named(one), ['memcpy'])), percent),
    ...[
      atLeast(`${parallel}: worst`, 0.95, lowest(ratiosOf(all, PYTHON))),
      atLeast(`${parallel}: worst 2-d transpose`, 3, lowest(ratiosOf(transposes, PYTHON))),
      atLeast(`${parallel}: mean of named`, 2.5, geometricMean(ratiosOf(named(all), PYTHON))),
    ].map((target) => needingPyTorch(all, target)),
  ];
}

function speedTargets(results) {
  const ratios = (wanted, peers) => ratiosOf(where(results, wanted), peers);
  const worst = (work, bound, wanted, peer, format) =>
    atLeast(`${work}, against ${peer}`, bound, lowest(ratios(wanted, [peer])), format);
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
    worst('4096x4096 float32 transpose, one thread', 0.5, square, 'memcpy', percent),
    worst('uint8 HWC to normalised float32 CHW', 4, { suite: 'normalise' }, 'JS loop'),
    worst('uint8 HWC to normalised float32 CHW', 3, { suite: 'normalise' }, 'NumPy'),
    worst('Copies of 64 to 64K elements', 1, { suite: 'small' }, 'NumPy'),
    atLeast('Layout operations, against cuda.core: worst', 1, lowest(layouts)),
    atLeast('Layout operations, against cuda.core: mean', 2, geometricMean(layouts)),
    worst('View of a typed array', 2, { id: 'view/typed-array' }, 'ndarray'),
    worst('View of a typed array', 2, { id: 'view/typed-array' }, 'stdlib'),
    worst('View of a NumPy array', 1, { id: 'view/numpy' }, 'cuda.core'),
    worst('View of a PyTorch tensor', 3, { id: 'view/pytorch' }, 'NumPy'),
    worst('View of a PyTorch tensor', 1, { id: 'view/pytorch' }, 'cuda.core'),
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
    ...copyTargets(results, 'reused'),
    ...copyTargets(results, 'fresh'),
    ...speedTargets(results),
    ...costTargets(results),
    ...batchTargets(results),
    ...withoutAddonTargets(results),
  ];
}
