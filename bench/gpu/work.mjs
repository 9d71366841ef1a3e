// Strided's side of each kind of case. Each function checks its result, so that wrong work cannot pass
// for fast work, and gives what to time, the bytes that it writes, and the arrays to close afterwards.
import assert from 'node:assert';
import { hostMemory } from '@strided/buffer';
import { Device, PinnedMemoryResource, Program } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';

function resourceOf(space) {
  if (space === 'host') return hostMemory;
  return space === 'pinned' ? new PinnedMemoryResource() : new Device(0).memoryResource;
}

/** Untouched host pages would all read from one cached page of zeros, so it writes them. */
function zeros(shape, dtype, space = 'device') {
  return StridedMemoryView.empty(shape, dtype, { memoryResource: resourceOf(space) }).fill(0);
}

/** Marks a spread of elements, and gives their indices. */
function mark(view) {
  const indices = [0, 0.3, 0.7, 0.999].map((part) => view.shape.map((n) => Math.floor(n * part)));
  for (const [at, index] of indices.entries()) view.set(index, 50 * (at + 1));
  return indices;
}

const bytesOf = (view) => view.size * view.itemsize;

export function copy({ shape, dtype, axes, start, step, into, from, to }) {
  const whole = zeros(shape, dtype, from);
  const src = whole.permuted(axes).sliced(':', `${start}::${step}`);
  const dst = zeros(src.shape, into, to);
  const [marked, options] = [mark(src), { cast: true }];
  const run = () => dst.copyFrom(src, options);
  run();
  for (const index of marked) assert.equal(dst.get(...index), src.get(...index));
  return { run, bytes: bytesOf(dst), arrays: [whole, dst] };
}

export function take({ shape, dtype }) {
  const table = zeros(shape, dtype);
  const [row, ...within] = mark(table).at(-1);
  const rows = new BigInt64Array(shape[0] / 4).map(() =>
    BigInt(Math.floor(Math.random() * shape[0])),
  );
  rows[0] = BigInt(row);
  const indices = zeros([rows.length], 'int64').copyFrom(rows);
  const out = table.take(indices);
  assert.equal(out.get(0, ...within), table.get(row, ...within));
  return {
    run: () => table.take(indices, { out }),
    bytes: bytesOf(out),
    arrays: [table, indices, out],
  };
}

export function normalise({ shape, dtype, mean, deviation }) {
  const pixels = zeros(shape, dtype, 'host');
  const scale = deviation.map((each) => 1 / (255 * each));
  const bias = mean.map((each, channel) => -each / deviation[channel]);
  const options = { dtype: 'float16', scale, bias, axis: 1, memoryResource: resourceOf('device') };
  mark(pixels);
  const planes = () => pixels.permuted([0, 3, 1, 2]).copy(options);
  const actual = planes();
  const expected = pixels.permuted([0, 3, 1, 2]).copy({ ...options, memoryResource: hostMemory });
  assert(actual.equals(expected));
  return {
    run: () => planes().close(),
    bytes: bytesOf(actual),
    arrays: [pixels, actual, expected],
  };
}

export function launch({ shape, dtype, source }) {
  const code = new Program(source).compile();
  const kernel = code.getKernel('copy_first', ['float32*', 'const float32*']);
  const [to, from] = [zeros(shape, dtype), zeros(shape, dtype).fill(7)];
  const run = () => kernel.launch({ grid: 1, block: 1 }, to, from);
  run();
  assert.equal(to.get(0), 7);
  return { run, bytes: 0, arrays: [to, from] };
}
