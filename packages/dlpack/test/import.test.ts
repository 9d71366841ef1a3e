import { memoryStats } from '@strided/buffer';
import { importDLPack, toCapsule } from '@strided/dlpack';
import { StridedLayout } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { c, FLOAT64, producerOf, ramp, withoutLeaks } from './support.js';

withoutLeaks();

describe.each([
  { name: 'legacy', legacy: true },
  { name: '1.0', minor: 0 },
  { name: '1.3', minor: 3 },
  { name: '1.9', minor: 9 },
])('a $name struct', (version) => {
  const doubles = (fields) =>
    c.produce({ ...version, values: ramp(12), dtype: FLOAT64, ...fields });

  test('is aliased, and its deleter runs once, at close', () => {
    const { capsule, block } = doubles({ shape: [3, 4], strides: [1, 3] });
    const { buffer, layout, dtype, readonly } = importDLPack(capsule);
    expect([buffer.handle, buffer.size, dtype.name, readonly]).toEqual([
      block,
      96,
      'float64',
      false,
    ]);
    expect(layout.equals(new StridedLayout([3, 4], [1, 3], 8))).toBe(true);
    expect([c.live(), memoryStats()]).toEqual([1, { allocations: 1, bytes: 96 }]);
    buffer.close();
    buffer.close();
  });

  test('has C order when its strides are NULL', () => {
    using view = StridedMemoryView.from(doubles({ shape: [2, 3] }).capsule);
    expect(view.strides).toEqual([3, 1]);
  });

  test('has element zero at data + byte_offset on every path', () => {
    const { capsule, block } = doubles({ shape: [4], byteOffset: 64 });
    using view = StridedMemoryView.from(capsule);
    using again = StridedMemoryView.fromDLPack(view);
    using shared = StridedMemoryView.fromShared(view.share());
    const addresses = [view.ptr, view.buffer.handle, view.__array_interface__.data[0]];
    addresses.push(again.ptr, shared.ptr, c.inspect(view.__dlpack__()).data);
    expect(addresses).toEqual(Array(6).fill(block + 64n));
    expect(c.inspect(toCapsule(view))).toMatchObject({ data: block + 64n, byteOffset: 0 });
    expect(view.toArray()).toEqual([8, 9, 10, 11]);
  });

  test('spans from its lowest byte when a stride is negative', () => {
    const { capsule, block } = doubles({ shape: [3, 4], strides: [4, -1], start: 24 });
    using view = StridedMemoryView.from(capsule);
    expect(view.sliced(0).toArray()).toEqual([3, 2, 1, 0]);
    expect([view.ptr, view.buffer.handle, view.buffer.size]).toEqual([block + 24n, block, 96]);
  });

  test('has one element with no axes, and NULL shape and strides', () => {
    using view = StridedMemoryView.from(doubles({ shape: null, ndim: 0, start: 40 }).capsule);
    expect([view.shape, view.size, view.get()]).toEqual([[], 1, 5]);
  });

  test('may be empty with a NULL pointer', () => {
    using view = StridedMemoryView.from(doubles({ shape: [2, 0], data: 0n }).capsule);
    using copy = view.copy();
    expect([view.ptr, view.buffer.size, copy.toArray()]).toEqual([0n, 0, [[], []]]);
    expect(c.inspect(toCapsule(view))).toMatchObject({ data: 0n, shape: [2, 0] });
  });

  test('may have a NULL deleter', () => {
    const { capsule, block } = doubles({ shape: [12], noDeleter: true });
    using view = StridedMemoryView.from(capsule);
    expect([view.ptr, view.get(11)]).toEqual([block, 11]);
  });

  test('is consumed once', () => {
    const { capsule } = doubles({ shape: [12] });
    using view = StridedMemoryView.from(capsule);
    expectError(() => importDLPack(capsule), 'ERR_PROTOCOL', 'consumed');
    expect([c.live(), view.get(11)]).toEqual([1, 11]);
  });
});

describe('layouts', () => {
  test('a zero stride spans one element', () => {
    const { capsule } = c.produce({ size: 1, shape: [2 ** 40], strides: [0] });
    using view = StridedMemoryView.from(capsule);
    expect([view.buffer.size, view.get(-1)]).toEqual([1, 1]);
  });

  test('the stride of an axis of length 1 may be anything', () => {
    const { capsule } = c.produce({ size: 3, shape: [1, 3], strides: [2n ** 63n - 1n, 1] });
    using view = StridedMemoryView.from(capsule);
    expect([view.layout.isContiguousC, view.toArray()]).toEqual([true, [[1, 1, 1]]]);
  });

  test('64 axes are allowed', () => {
    using view = StridedMemoryView.from(c.produce({ size: 1, shape: Array(64).fill(1) }).capsule);
    expect(view.ndim).toBe(64);
  });

  test('an address need not be aligned', () => {
    const values = new Uint8Array(9);
    new DataView(values.buffer).setFloat64(1, 2.5, true);
    const { capsule } = c.produce({ values, dtype: FLOAT64, shape: [1], byteOffset: 1 });
    using view = StridedMemoryView.from(capsule);
    expect([view.get(0), view.toTypedArray()]).toEqual([2.5, Float64Array.of(2.5)]);
  });
});

describe('flags', () => {
  test('read-only gives a view that refuses every write', () => {
    using view = StridedMemoryView.from(c.produce({ size: 4, flags: 1 }).capsule);
    expect([view.readonly, view.buffer.readonly]).toEqual([true, true]);
    expectError(() => view.set([0], 2), 'ERR_READONLY');
    expectError(() => view.buffer.fill(2), 'ERR_READONLY');
    view.toTypedArray().fill(2);
    expect(view.toArray()).toEqual([1, 1, 1, 1]);
  });

  test.each([2, 4, 2 ** 40])('flag %d changes nothing for whole bytes', (flags) => {
    using view = StridedMemoryView.from(c.produce({ size: 2, flags }).capsule);
    expect(view.fill(3).toArray()).toEqual([3, 3]);
  });
});

describe('a refusal calls the deleter once', () => {
  test.each([
    ['negative axes', { ndim: -1 }, 'ERR_PROTOCOL', '-1 axes'],
    ['65 axes', { shape: Array(65).fill(1) }, 'ERR_PROTOCOL', '65 axes'],
    ['a NULL shape', { shape: null, ndim: 2 }, 'ERR_PROTOCOL', 'NULL shape'],
    ['a negative extent', { shape: [-3] }, 'ERR_PROTOCOL', '-3'],
    ['NULL data', { data: 0n }, 'ERR_PROTOCOL', '0x0'],
    ['NULL data with an offset', { data: 0n, byteOffset: 64 }, 'ERR_PROTOCOL', '64'],
    ['an offset that wraps', { byteOffset: -1 }, 'ERR_PROTOCOL', 'byte_offset'],
    ['a span below address 0', { data: 4n, strides: [-1] }, 'ERR_PROTOCOL', '0x4'],
    ['too many elements', { shape: [2 ** 32, 2 ** 32, 16] }, 'ERR_OVERFLOW', '2^53'],
    ['too many, though empty', { shape: [0, 2 ** 40, 2 ** 40] }, 'ERR_OVERFLOW', '2^53'],
    ['a vast stride', { strides: [-(2n ** 60n)] }, 'ERR_OVERFLOW', '2^53'],
    ['an unknown dtype', { dtype: [200, 8, 1] }, 'ERR_DTYPE', 'code 200'],
    ['a negative CUDA device', { device: [2, -1] }, 'ERR_DEVICE', '(2, -1)'],
  ])('%s', (_, fields, code, message) => {
    const { capsule } = c.produce({ size: 8, ...fields });
    expectError(() => importDLPack(capsule), code, message);
    expectError(() => importDLPack(capsule), 'ERR_PROTOCOL', 'consumed');
  });

  test.each([-1, 0, 4, 5, 7, 8, 9, 10, 11, 12, 14, 15, 16, 17, 18, 19, 20, 21, 1000])(
    'device type %d',
    (type) => {
      const { capsule } = c.produce({ size: 8, device: [type, 3] });
      expectError(() => importDLPack(capsule), 'ERR_DEVICE', `(${type}, 3)`);
    },
  );

  test('major version 2, of which nothing else is read', () => {
    expectError(() => importDLPack(c.produceVersion2()), 'ERR_PROTOCOL', 'DLPack 2.0');
  });
});

test('a bad option leaves the capsule unconsumed', () => {
  const { capsule, block } = c.produce({ size: 8 });
  expectError(() => importDLPack(capsule, { stream: 'fast' }), 'ERR_ARGUMENT');
  using view = StridedMemoryView.from(capsule);
  expect(view.ptr).toBe(block);
});

test("what is no capsule is refused, and so is another addon's external", () => {
  for (const other of [{}, () => {}, c.otherExternal(false), c.otherExternal(true)]) {
    expectError(() => importDLPack(other), 'ERR_PROTOCOL');
    expectError(() => importDLPack(producerOf(() => other)), 'ERR_PROTOCOL', 'must return');
  }
  for (const other of [null, undefined, 7, 7n])
    expectError(() => importDLPack(other), 'ERR_ARGUMENT');
});

test('the host never reads CUDA memory, and names its device', () => {
  using view = StridedMemoryView.from(c.produce({ device: [2, 1], shape: [0], data: 0n }).capsule);
  expect([view.deviceId, view.isHostAccessible, view.__dlpack_device__()]).toEqual([
    1,
    false,
    [2, 1],
  ]);
});
