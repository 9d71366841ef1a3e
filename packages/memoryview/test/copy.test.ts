import { memoryStats } from '@strided/buffer';
import { StridedLayout, slice } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runSource } from '../../../test/support/child.js';
import { nativeTest } from '../../../test/support/declared.js';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { counting } from './support.js';

const { fromTypedArray, zeros } = StridedMemoryView;

/** The byte offset of every element, in C order. */
function offsetsOf({ shape, stridesInBytes, sliceOffsetInBytes }) {
  return shape.reduce(
    (offsets, extent, axis) =>
      offsets.flatMap((at) =>
        Array.from({ length: extent }, (_, i) => at + i * stridesInBytes[axis]),
      ),
    [sliceOffsetInBytes],
  );
}

/** A permuted, stepped and flipped layout of `shape`, at any byte offset. */
function layouts(shape, itemsize, steps) {
  const axes = shape.map((_, axis) => axis);
  const each = { minLength: shape.length, maxLength: shape.length };
  const parts = [
    fc.shuffledSubarray(axes, each),
    fc.array(fc.constantFrom(...steps), each),
    fc.nat(40),
  ];
  return fc.tuple(...parts).map(([order, step, start]) => {
    const outer = shape.map((extent, axis) => extent * Math.max(Math.abs(step[axis]), 1));
    const cut = StridedLayout.dense(outer, itemsize, order).sliced(
      ...step.map((by) => slice(null, null, by || 1)),
    );
    const strides = cut.stridesInBytes.map((stride, axis) => (step[axis] === 0 ? 0 : stride));
    return StridedLayout.fromBytes(shape, strides, itemsize, cut.sliceOffsetInBytes + start);
  });
}

test('any two layouts copy as an element loop does, and touch nothing else', () => {
  const extent = fc.oneof(fc.integer({ min: 0, max: 5 }), fc.integer({ min: 1, max: 70 }));
  const shapes = fc
    .array(extent, { maxLength: 4 })
    .filter((shape) => shape.reduce((a, b) => a * b, 1) < 6000);
  const cases = fc
    .tuple(shapes, fc.integer({ min: 1, max: 17 }))
    .chain(([shape, itemsize]) =>
      fc.tuple(
        layouts(shape, itemsize, [1, 1, 1, -1, 2]),
        layouts(shape, itemsize, [1, 1, 1, -1, 2, 0]),
        fc.boolean(),
      ),
    );
  const property = fc.property(cases, ([to, from, overlaps]) => {
    const size = Math.max(to.byteBounds[1], from.byteBounds[1]) + 32;
    const source = Buffer.alloc(size).map((_, at) => Math.imul(at + 1, 0x9e3779b1) >>> 24);
    const target = overlaps ? source : Buffer.alloc(size, 0xa5);
    const expected = Buffer.from(target);
    const reads = offsetsOf(from);
    for (const [index, at] of offsetsOf(to).entries()) {
      source.copy(expected, at, reads[index], reads[index] + to.itemsize);
    }
    const dtype = `|V${to.itemsize}`;
    fromTypedArray(target, { dtype, layout: to }).copyFrom(
      fromTypedArray(source, { dtype, layout: from }),
    );
    expect(target.equals(expected)).toBe(true);
  });
  fc.assert(property, { seed: 2026, numRuns: 1500 });
});

nativeTest('a copy takes whatever from() takes, broadcasts it, and returns the destination', () => {
  using view = zeros([2, 3], 'float32');
  expect(view.copyFrom(Float32Array.of(1, 2, 3))).toBe(view);
  const row = new Float32Array(3);
  expect(view.sliced('1:').copyTo(row)).toBe(row);
  expect([...row]).toEqual([1, 2, 3]);
  expect(view.copyFrom(counting(2, 1).__dlpack__()).toArray()).toEqual([
    [0, 0, 0],
    [1, 1, 1],
  ]);
});

nativeTest('a refused copy changes nothing, and leaks nothing', () => {
  const view = counting(2, 3);
  const before = settledStats();
  expectError(() => view.copyFrom(counting(3, 2).__dlpack__()), 'ERR_LAYOUT', '[3, 2]');
  expectError(() => view.copyFrom(new Int32Array(3)), 'ERR_DTYPE', 'cast: true');
  expectError(() => view.copyFrom(counting(3), { stream: 'x' }), 'ERR_ARGUMENT', 'stream');
  expectError(() => view.copy({ dtype: '|V4' }), 'ERR_DTYPE');
  expectError(() => view.copy({ order: 'Z' }), 'ERR_ARGUMENT', 'Z');
  expect([view.toArray().flat(), memoryStats()]).toEqual([[0, 1, 2, 3, 4, 5], before]);
});

test('a destination is refused exactly when its elements alias', () => {
  const target = (shape, stridesInBytes) =>
    fromTypedArray(new Float32Array(12), { shape, stridesInBytes });
  expectError(() => target([2], [0]).copyFrom(counting(2)), 'ERR_LAYOUT');
  expectError(() => target([2], [2]).copyFrom(counting(2)), 'ERR_LAYOUT');
  expectError(() => target([2, 2], [4, 4]).fill(1), 'ERR_LAYOUT');
  expect(target([3, 2], [8, 12]).copyFrom(counting(3, 2)).toArray()).toEqual(
    counting(3, 2).toArray(),
  );
});

nativeTest(
  'copy makes a writable owner in the order asked, and contiguous copies only if it must',
  () => {
    const view = counting(2, 3, 4).permuted([2, 0, 1]);
    for (const [order, strides] of [
      [undefined, [6, 3, 1]],
      ['F', [1, 4, 8]],
      ['K', [1, 12, 4]],
    ]) {
      for (const dtype of [undefined, 'int16']) {
        using copy = view.copy({ order, dtype });
        expect([copy.strides, copy.toArray(), copy.isOwner]).toEqual([
          strides,
          view.toArray(),
          true,
        ]);
      }
    }
    using dense = view.contiguous();
    using same = dense.contiguous();
    expect([dense.ptr === view.ptr, same.ptr === dense.ptr, same.isOwner]).toEqual([
      false,
      true,
      true,
    ]);
    expect(counting(2).broadcastTo([2, 2]).copy().readonly).toBe(false);
  },
);

describe('the bytes between the fields of a record', () => {
  // The first and last of three bytes, as NumPy's a[['x', 'z']] gives.
  const fields = [
    { name: 'x', dtype: 'uint8', offset: 0 },
    { name: 'z', dtype: 'uint8', offset: 2 },
  ];
  const selected = (bytes) => fromTypedArray(bytes, { dtype: { fields, itemsize: 3 } });

  test.each([
    ['fill', (view) => view.fill({ x: 7, z: 9 }), [7, 2, 9, 7, 5, 9]],
    ['a copy', (view) => view.copyFrom(selected(Uint8Array.of(7, 8, 9))), [7, 2, 9, 7, 5, 9]],
    ['an async copy', (view) => view.copyFromAsync(view.sliced('::-1')), [4, 2, 6, 1, 5, 3]],
  ])('survive %s', async (_, write, expected) => {
    const bytes = Uint8Array.of(1, 2, 3, 4, 5, 6);
    await write(selected(bytes));
    expect([...bytes]).toEqual(expected);
  });

  test('survive a copy whose sides overlap by part of an item', () => {
    const bytes = Uint8Array.of(1, 2, 3, 4, 5);
    selected(bytes.subarray(2)).copyFrom(selected(bytes.subarray(0, 3)));
    expect([...bytes]).toEqual([1, 2, 1, 4, 3]);
  });
});

describe('converting copies', () => {
  test('turn HWC pixels into one slot of a normalised NCHW batch', () => {
    const pixels = fromTypedArray(Uint8Array.of(1, 2, 3, 4, 5, 6), { shape: [1, 2, 3] });
    using batch = zeros([2, 3, 1, 2], 'float32');
    const options = {
      cast: true,
      scale: [1, 10, 100],
      bias: Float32Array.of(0.5, 0, -1),
      axis: -3,
    };
    batch.sliced(1).copyFrom(pixels.permuted([2, 0, 1]), options);
    expect([...batch.toTypedArray()]).toEqual([0, 0, 0, 0, 0, 0, 1.5, 4.5, 20, 50, 299, 599]);
  });

  test('scale in place, keeping the sign of zero', () => {
    const view = counting(2);
    expect(view.copyFrom(view, { scale: -2 }).toArray()).toEqual([-0, -2]);
  });

  test('convert complex numbers half by half', () => {
    const view = counting(2, 2).view({ dtype: 'complex64' });
    for (const dtype of ['complex128', 'complex32', '>c8']) {
      expect(view.copy({ dtype }).toArray()).toEqual(view.toArray());
    }
    expectError(() => view.copy({ dtype: 'float32' }), 'ERR_DTYPE', 'complex');
    expectError(() => view.copy({ scale: 2 }), 'ERR_DTYPE', 'scale');
  });

  test.each([
    [{ scale: [1, 2, 3] }, 'ERR_ARGUMENT', 'axis'],
    [{ scale: [1, 2], axis: 1 }, 'ERR_ARGUMENT', '3 entries'],
    [{ bias: '1' }, 'ERR_ARGUMENT', 'bias'],
    [{ scale: [1, 2, null], axis: 1 }, 'ERR_ARGUMENT', 'scale'],
    [{ scale: [1, 2], axis: 2 }, 'ERR_BOUNDS', 'axis 2'],
  ])('refuse %j', (options, code, message) => {
    expectError(() => counting(2, 3).copy(options), code, message);
  });
});

describe('async copies', () => {
  test('to disjoint, interleaved elements can run at once', async () => {
    using pixels = zeros([100_000, 4], 'uint8');
    const copies = [0, 1, 2, 3].map((channel) =>
      pixels.sliced(':', channel).copyFromAsync(new Uint8Array(100_000).fill(channel + 1)),
    );
    await Promise.all(copies);
    expect(new Set(pixels.view({ dtype: 'uint32' }).toTypedArray())).toEqual(new Set([0x04030201]));
  });

  test('give what their blocking twins give', async () => {
    const view = counting(3, 2).permuted([1, 0]);
    expect((await view.copyAsync({ dtype: 'int8', bias: 1 })).toArray()).toEqual([
      [1, 3, 5],
      [2, 4, 6],
    ]);
    expect(await view.sliced(1).copyToAsync(new Float32Array(3))).toEqual(Float32Array.of(1, 3, 5));
  });

  test('reject instead of throwing, and leave their inputs transferable', async () => {
    const array = new Float32Array(5);
    const view = counting(2);
    await expectRejection(view.copyFromAsync(array), 'ERR_LAYOUT');
    await expectRejection(view.copyToAsync(null), 'ERR_ARGUMENT');
    await expectRejection(view.copyAsync({ dtype: 'nope' }), 'ERR_DTYPE');
    structuredClone(array, { transfer: [array.buffer] });
    expect(array.length).toBe(0);
  });
});

test.each([
  [{ STRIDED_NUM_THREADS: '1' }, /^true 1 /],
  [{ STRIDED_ISA: 'portable' }, /^true \d+ portable/],
  [{}, /^true/],
])('a large transpose is right with %j', async (env, expected) => {
  const source = `
    import { StridedMemoryView } from '@strided/memoryview';
    import { native } from '@strided/native';
    const [rows, columns] = [2051, 2057];
    const data = new Int32Array(rows * columns).map((_, at) => at);
    const out = StridedMemoryView.fromTypedArray(data, { shape: [rows, columns] }).permuted([1, 0]).toTypedArray();
    const isRight = out.every((value, at) => value === (at % rows) * columns + Math.floor(at / rows));
    console.log(isRight, native().threadCount(), native().instructionSet());`;
  expect(await runSource(source, { env })).toMatch(expected);
});

test('round is for every copy, and leaves floats and the default alone', async () => {
  const source = StridedMemoryView.fromArray([0.5, 1.5, -1.75]);
  const to = () => StridedMemoryView.zeros([3], 'int64');
  const options = { cast: true, round: 'nearest' };
  for (const result of [to().copyFrom(source, options), await source.copyToAsync(to(), options)]) {
    expect(result.toArray()).toEqual([0n, 2n, -2n]);
  }
  expect(source.copy({ dtype: 'int8' }).toArray()).toEqual([0, 1, -1]);
  expect(source.copy({ dtype: 'float32', round: 'nearest' }).toArray()).toEqual([0.5, 1.5, -1.75]);
  expect(source.copy({ dtype: 'bool', round: 'nearest' }).toArray()).toEqual([true, true, true]);
  expect(
    StridedMemoryView.fromArray([3, 5], 'uint8').copy({ scale: 0.5, round: 'nearest' }).toArray(),
  ).toEqual([2, 2]);
  expectError(() => source.copy({ round: true }), 'ERR_ARGUMENT', /nearest/);
});
