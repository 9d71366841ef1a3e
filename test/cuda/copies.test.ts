import { hostMemory } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { device, lastDevice, pinned, settled } from './harness.js';
import { bytesIn, copiesBetween, expectCopy, layoutOf } from './layouts.js';

const onDevice = { memoryResource: device.memoryResource };
const spaces = {
  host: hostMemory,
  pinned,
  managed: new ManagedMemoryResource(),
  device: device.memoryResource,
  'another device': lastDevice.memoryResource,
};
const pairs = Object.keys(spaces)
  .flatMap((from) => Object.keys(spaces).map((to) => [from, to]))
  .slice(1);

describe('any layout is copied to any other, and no other byte changes', () => {
  test.each(pairs)('from %s to %s', (from, to) => {
    const property = fc.property(copiesBetween(), fc.boolean(), (copy, blocking) =>
      expectCopy(copy, spaces[to], spaces[from], { blocking }),
    );
    fc.assert(property, { seed: 5, numRuns: 30 });
  });

  test('within a device', () => {
    const property = fc.property(copiesBetween(), (copy) => expectCopy(copy, spaces.device));
    fc.assert(property, { seed: 6, numRuns: 600 });
  });

  test.each(['device', 'managed', 'pinned'])('within one block of %s memory', (space) => {
    const property = fc.property(copiesBetween(), (copy) => expectCopy(copy, spaces[space], null));
    fc.assert(property, { seed: 7, numRuns: 100 });
  });
});

/** A copy from a dense array whose axes lie in `order` to one in C order. */
function permutation(shape, order, itemsize) {
  const [dst, src] = [[...shape.keys()], order].map((axes) => layoutOf(shape, itemsize, axes));
  return { shape, itemsize, dst, src };
}

describe.each([1, 2, 3, 4, 8, 12, 16])('items of %i bytes are permuted', (itemsize) => {
  test.each([
    ['a square that whole tiles cover', [256, 256], [1, 0]],
    ['a matrix with ragged edges', [131, 67], [1, 0]],
    ['a batch with edges of whole words', [3, 132, 140], [0, 2, 1]],
    ['pixels to planes', [2, 3, 1000], [0, 2, 1]],
    ['planes to pixels', [2, 1000, 3], [0, 2, 1]],
    ['many short axes', Array(14).fill(2), [13, 2, 11, 0, 9, 4, 7, 6, 5, 8, 3, 10, 1, 12]],
  ])('%s', (_, shape, order) => {
    expectCopy(permutation(shape, order, itemsize), spaces.device);
  });
});

test('a transpose so large that each block takes several tiles', () => {
  const [rows, columns] = [4099, 2057];
  const values = new Uint32Array(rows * columns).map((_, index) => index);
  using source = StridedMemoryView.fromTypedArray(values, { shape: [rows, columns] }).copy(
    onDevice,
  );
  using result = source.permuted([1, 0]).copy();
  const isWrong = (value, at) => value !== (at % rows) * columns + Math.floor(at / rows);
  expect(result.toTypedArray().findIndex(isWrong)).toBe(-1);
});

describe.each([
  ['host', 'device'],
  ['device', 'host'],
  ['pinned', 'device'],
  ['device', 'pinned'],
])('a transfer of several staging buffers from %s to %s', (from, to) => {
  const gaps = { step: [1, 2] };
  const shape = [50, 100];
  test.each([
    ['as one run', permutation([1], [0], 5_000_003)],
    ['transposed', permutation(shape, [1, 0], 1000)],
    [
      'with gaps',
      {
        shape,
        itemsize: 1000,
        dst: layoutOf(shape, 1000, [0, 1], gaps),
        src: layoutOf(shape, 1000, [1, 0], gaps),
      },
    ],
  ])('%s', (_, copy) => expectCopy(copy, spaces[to], spaces[from], { blocking: false }));
});

test('every second element is copied to the host', () => {
  using view = settled([0, 1, 2, 3, 4, 5, 6]);
  expect([...view.sliced('::2').toTypedArray()]).toEqual([0, 2, 4, 6]);
});

test('268,435,457 elements 8 bytes apart are indexed in 64 bits', () => {
  const count = 268_435_457;
  using whole = StridedMemoryView.empty([2 * count - 1], 'float32', onDevice);
  const source = whole.sliced('::2');
  const marks = [0, 1, count >> 1, count - 2, count - 1];
  for (const [mark, index] of marks.entries()) source.set([index], mark + 1);
  using result = source.copy();
  expect(marks.map((index) => result.get(index))).toEqual([1, 2, 3, 4, 5]);
});

test.each([1, 4])('a transpose of %i-byte items spans more than 4 GiB', (itemsize) => {
  const [rows, stride] = [36, 2 ** 27];
  const shaping = { dtype: `|V${itemsize}`, shape: [rows, 40] };
  const expected = bytesIn(rows * 40 * itemsize, itemsize);
  using buffer = device.memoryResource.allocate(rows * stride);
  using sparse = StridedMemoryView.fromBuffer(buffer, {
    ...shaping,
    stridesInBytes: [-stride, itemsize],
    byteOffset: (rows - 1) * stride,
  });
  using columns = StridedMemoryView.fromTypedArray(expected, shaping).copy({
    ...onDevice,
    order: 'F',
  });
  sparse.copyFrom(columns);
  columns.buffer.fill(0);
  columns.copyFrom(sparse);
  expect(columns.toTypedArray()).toEqual(expected);
});

test('any pattern fills any range', () => {
  const patterns = fc.oneof(
    fc.uint8Array({ minLength: 1, maxLength: 20 }),
    fc.uint8Array({ minLength: 1, maxLength: 16, max: 1 }),
  );
  const property = fc.property(patterns, fc.nat(8), fc.nat(40), (pattern, offset, count) => {
    const expected = bytesIn(offset + pattern.length * count + 3, 1);
    using buffer = device.memoryResource.allocate(expected.length).copyFrom(expected);
    const dtype = `|V${pattern.length}`;
    using view = StridedMemoryView.fromBuffer(buffer, {
      dtype,
      shape: [count],
      byteOffset: offset,
    });
    view.copyFrom(StridedMemoryView.fromTypedArray(pattern, { dtype, shape: [] }));
    for (let index = 0; index < count; index++)
      expected.set(pattern, offset + index * pattern.length);
    expect(buffer.copyTo(new Uint8Array(expected.length))).toEqual(expected);
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});

describe('conversions', () => {
  const pixels = StridedMemoryView.fromTypedArray(Uint8Array.of(1, 2, 3, 4, 5, 6), {
    shape: [2, 3],
  });
  const planes = pixels.permuted([1, 0]);
  const affine = { dtype: 'float32', scale: [1, 10, 100], bias: 0.5, axis: 0 };
  const expected = [1.5, 4.5, 20.5, 50.5, 300.5, 600.5];

  test.each([
    ['host', 'device'],
    ['device', 'host'],
    ['pinned', 'device'],
    ['device', 'managed'],
    ['managed', 'managed'],
  ])('are made from %s to %s', (from, to) => {
    using source = planes.copy({ order: 'K', memoryResource: spaces[from] });
    using result = source.copy({ ...affine, memoryResource: spaces[to] });
    expect([...result.toTypedArray()]).toEqual(expected);
  });

  test.each(['host', 'device'])(
    'give each index of an axis broadcast on the %s its scale',
    (from) => {
      using source = pixels.sliced(0, ':1').copy({ memoryResource: spaces[from] });
      const memoryResource = spaces[from === 'host' ? 'device' : 'host'];
      using result = source.broadcastTo([3, 2]).copy({ ...affine, memoryResource });
      expect([...result.toTypedArray()]).toEqual([1.5, 1.5, 10.5, 10.5, 100.5, 100.5]);
    },
  );
});

test('managed memory that is also known as host memory may overlap itself', () => {
  using view = settled([1, 2, 3, 4], { memoryResource: spaces.managed });
  using alias = StridedMemoryView.from(view.__dlpack__({ dlDevice: [1, 0], copy: false }));
  view.sliced('::-1').copyFrom(alias);
  expect(view.toArray()).toEqual([4, 3, 2, 1]);
});

test('asynchronous copies run side by side, and hold their own references', async () => {
  const roundTrip = async (seed) => {
    const bytes = bytesIn(300_000, seed);
    const source = StridedMemoryView.fromTypedArray(bytes, { shape: [500, 600] });
    const memoryResource = [device, lastDevice][seed % 2].memoryResource;
    const there = await source.permuted([1, 0]).copyAsync({ memoryResource });
    const back = there.permuted([1, 0]).copyAsync({ memoryResource: hostMemory });
    there.close();
    using result = await back;
    return Buffer.compare(result.toTypedArray(), bytes);
  };
  expect(await Promise.all(Array.from({ length: 8 }, (_, seed) => roundTrip(seed)))).toEqual(
    Array(8).fill(0),
  );
});
