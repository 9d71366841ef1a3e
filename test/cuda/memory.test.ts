import { MemoryBuffer, memoryStats } from '@strided/buffer';
import { DeviceMemoryResource, ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../support/errors.js';
import { settledStats } from '../support/memory.mjs';
import { device, lastDevice, outside, pinned, settled } from './harness.js';

const spaceOf = ({ deviceId, isHostAccessible, isDeviceAccessible }) => [
  deviceId,
  isHostAccessible,
  isDeviceAccessible,
];

describe.each([
  ['device', new DeviceMemoryResource(lastDevice), [lastDevice.id, false, true]],
  ['pinned', pinned, [-1, true, true]],
  ['managed', new ManagedMemoryResource(lastDevice.id), [lastDevice.id, true, true]],
])('%s memory', (_, resource, space) => {
  test('says where it lives, and so does a bare pointer into it', () => {
    using buffer = resource.allocate(64);
    using inner = MemoryBuffer.fromHandle(buffer.handle + 8n, 8);
    expect([resource, buffer, inner].map(spaceOf)).toEqual([space, space, space]);
    expect(buffer.memoryResource).toBe(resource);
    expect(buffer.stream).toBe(1n);
  });

  test('is filled and copied on a stream', () => {
    using stream = lastDevice.createStream();
    using first = resource.allocate(6, { stream });
    using second = resource.allocate(6);
    first.fill(Uint8Array.of(1, 2, 3), { stream }).copyTo(second, { stream });
    expect([...second.copyTo(new Uint8Array(6), { stream })]).toEqual([1, 2, 3, 1, 2, 3]);
  });

  test('is zeroed by zeros()', () => {
    using view = StridedMemoryView.zeros([2, 2], 'float64', { memoryResource: resource });
    expect(view.toArray().flat()).toEqual([0, 0, 0, 0]);
  });

  test('may be empty', () => {
    using view = StridedMemoryView.zeros([0, 3], 'int8', { memoryResource: resource });
    using copy = view.copy();
    expect([copy.ptr, copy.toArray(), ...spaceOf(copy)]).toEqual([0n, [], ...space]);
  });

  test('is freed by close() or by deallocate(), once', () => {
    const before = settledStats();
    const [closed, deallocated] = [resource.allocate(8), resource.allocate(8)];
    const ptr = deallocated.handle;
    expect(memoryStats().bytes).toBe(before.bytes + 16);
    closed.close();
    resource.deallocate(ptr, 8);
    expectError(() => resource.deallocate(ptr, 8), 'ERR_ARGUMENT');
    expect(memoryStats()).toEqual(before);
  });
});

test('a pointer that the driver does not know is plain host memory', () => {
  using host = StridedMemoryView.zeros([8], 'uint8');
  using buffer = MemoryBuffer.fromHandle(host.ptr, 8);
  expect([...spaceOf(buffer), buffer.stream]).toEqual([-1, true, false, null]);
});

test('a request that cannot be met gives the size, and leaves the device usable', () => {
  expectError(
    () => device.memoryResource.allocate(2 ** 45),
    'ERR_OUT_OF_MEMORY',
    `${2 ** 45} bytes of memory on CUDA device 0`,
  );
  using view = settled([1]);
  expect(view.get(0)).toBe(1);
});

test('device memory is read and written by element, and never aliased by the host', () => {
  using view = settled([1, 2, 3]);
  view.set([1], 9);
  expect([view.get(1), ...view.toTypedArray()]).toEqual([9, 1, 9, 3]);
  expect(view.toTypedArray({ dtype: 'float64' })).toEqual(Float64Array.of(1, 9, 3));
  expectError(() => view.toTypedArray({ copy: false }), 'ERR_DEVICE');
  expectError(() => view.borrow(() => {}), 'ERR_DEVICE');
});

test("a user's resource can hand out device memory", () => {
  const [ptr, freed] = [outside.zeros(4), []];
  const resource = {
    deviceId: 0,
    isHostAccessible: false,
    isDeviceAccessible: true,
    allocate: (size, { stream }) =>
      MemoryBuffer.fromHandle(ptr, size, { memoryResource: resource, stream }),
    deallocate: (...args) => freed.push(args),
  };
  using stream = device.createStream();
  const view = settled([1, 2, 3, 4], { memoryResource: resource, stream });
  expect(outside.read(ptr, 4, stream)).toEqual([1, 2, 3, 4]);
  view.close();
  expect(freed).toEqual([[ptr, 16, { stream }]]);
});
