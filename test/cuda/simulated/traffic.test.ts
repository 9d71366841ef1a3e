// What each operation asks of the driver.

import { MemoryBuffer } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { settledStats } from '../../support/memory.mjs';
import { call, device, eventually, lastDevice, outside, pinned, settled } from '../harness.js';
import { countsDuring, holdWork, report } from './controls.js';

const zeros = (shape, memoryResource) =>
  StridedMemoryView.zeros(shape, 'float32', { memoryResource });

/** The bytes moved, and the kernels and fills queued. */
function workOf(action) {
  const counts = Object.entries(countsDuring(action));
  return Object.fromEntries(
    counts.filter(([name]) =>
      /^(bytes|gather|tile|cast|take|check|runs|compare|cuMemset)/.test(name),
    ),
  );
}

const near = zeros([64, 64], device.memoryResource);
const nearToo = zeros([64, 64], device.memoryResource);
const far = zeros([64, 64], lastDevice.memoryResource);
const host = zeros([64, 64]);
host.set([0, 0], 1);
const locked = zeros([64, 64], pinned);
const SIZE = 64 * 64 * 4;
const transposed = (view) => view.permuted([1, 0]);
const half = (view) => view.sliced(':, ::2');

test.each([
  ['a dense copy is one memcpy', near, nearToo, { bytesWithin: SIZE }],
  ['so is one in any shared order', transposed(near), transposed(nearToo), { bytesWithin: SIZE }],
  ['a copy onto itself is nothing', near, near, {}],
  ['a transpose is one tiled kernel', near, transposed(nearToo), { tile_4x1_32: 1 }],
  ['the GPU transposes an upload', near, transposed(host), { bytesUp: SIZE, tile_4x1_32: 1 }],
  ['and a download', transposed(locked), near, { bytesDown: SIZE, tile_4x1_32: 1 }],
  ['gaps are not uploaded', half(near), half(host), { bytesUp: SIZE / 2, gather_4x1_32: 1 }],
  ['nor downloaded', half(host), half(near), { bytesDown: SIZE / 2, gather_4x4_32: 1 }],
  ['a broadcast row is uploaded once', near, host.sliced(0), { bytesUp: 256, gather_16x1_32: 1 }],
  ['and downloaded once', host, near.sliced(0), { bytesDown: 256 }],
  ['devices exchange bytes without the host', far, near, { bytesAcross: SIZE }],
  ['with one kernel for a transpose', far, transposed(near), { bytesAcross: SIZE, tile_4x1_32: 1 }],
])('%s', (_, dst, src, work) => {
  expect(workOf(() => dst.copyFrom(src))).toEqual(work);
});

const VALUES = 64 * 64;
const bytesOf = (memoryResource) => StridedMemoryView.zeros([64, 64], 'uint8', { memoryResource });
const [hostBytes, nearBytes, farBytes] = [
  undefined,
  device.memoryResource,
  lastDevice.memoryResource,
].map(bytesOf);

test.each([
  [
    'bytes go up, and become floats there',
    near,
    transposed(hostBytes),
    { bytesUp: VALUES, cast_32: 1 },
  ],
  ['floats become bytes before they go up', nearBytes, host, { bytesUp: VALUES }],
  ['and before they come down', hostBytes, near, { bytesDown: VALUES, cast_32: 1 }],
  ['bytes come down as they are', host, nearBytes, { bytesDown: VALUES }],
  ['bytes reach another device as they are', far, nearBytes, { bytesAcross: VALUES, cast_32: 1 }],
  ['and floats as bytes', farBytes, near, { bytesAcross: VALUES, cast_32: 1 }],
  ['a cast within a device is one kernel', half(near), half(transposed(nearBytes)), { cast_32: 1 }],
])('%s', (_, dst, src, work) => {
  expect(workOf(() => dst.copyFrom(src, { cast: true, scale: 2 }))).toEqual(work);
});

test('a large transposing cast tiles the narrower dtype', () => {
  using bytes = StridedMemoryView.zeros([256, 256], 'uint8', {
    memoryResource: device.memoryResource,
  });
  const work = workOf(() => transposed(bytes).copy({ dtype: 'float32' }).close());
  expect(work).toEqual({ tile_1x4_32: 1, cast_32: 1 });
});

test('take, stack and equals bring no more than a verdict to the host', () => {
  using indices = settled(Array(64).fill(1));
  const verdict = { cuMemsetD8Async: 1, bytesDown: 8 };
  expect(workOf(() => near.take(indices, { out: nearToo }))).toEqual({
    cast_64: 1,
    check_indices: 1,
    ...verdict,
    take_16: 1,
  });
  expect(workOf(() => near.take(new Int32Array(64), { out: nearToo }))).toEqual({
    bytesUp: 512,
    take_16: 1,
  });
  expect(workOf(() => StridedMemoryView.stack([...near], { out: nearToo }))).toEqual({
    runs_16: 1,
  });
  expect(workOf(() => near.equals(transposed(nearToo)))).toEqual({ compare: 1, ...verdict });
});

test("a producer's pinned memory goes straight across the bus, though it says that it is the CPU's", () => {
  using block = zeros([2 ** 21], pinned).fill(1);
  using imported = StridedMemoryView.from(block.__dlpack__({ dlDevice: [1, 0] }));
  using onDevice = zeros([2 ** 21], device.memoryResource);
  const up = countsDuring(() => onDevice.copyFrom(imported, { blocking: false }));
  imported.fill(2);
  const down = countsDuring(() => imported.copyFrom(onDevice, { blocking: false }));
  expect([imported.isDeviceAccessible, imported.get(-1)]).toEqual([false, 1]);
  expect([up.cuMemcpyHtoDAsync_v2, down.cuMemcpyDtoHAsync_v2]).toEqual([1, 1]);
});

test('a freed pinned block is used again, once no work can touch it', () => {
  pinned.trim();
  using stream = device.createStream();
  const first = pinned.allocate(2 ** 20, { stream });
  const { handle } = first;
  outside.write(handle, 1, 7, stream);
  const resume = holdWork();
  first.close();
  using second = pinned.allocate(2 ** 20);
  expect(second.handle).not.toBe(handle);
  resume();
  return eventually(() => {
    using third = pinned.allocate(2 ** 20 - 100);
    expect(third.handle).toBe(handle);
  });
});

test('at most 512 MiB of pinned blocks are kept, until trim()', async () => {
  pinned.trim();
  const before = report().live.pinned;
  for (const block of Array.from({ length: 7 }, () => pinned.allocate(100 * 2 ** 20)))
    block.close();
  await eventually(() => expect(report().live.pinned).toBe(before + 5));
  pinned.trim();
  expect(report().live.pinned).toBe(before);
});

test.each([
  ['pinned', pinned, 2 ** 30],
  ['managed', new ManagedMemoryResource(), 16],
])(
  'close() leaves the freeing of %s memory, which waits for the device, to another thread',
  async (kind, resource, size) => {
    const before = report().live[kind];
    const buffer = resource.allocate(size);
    expect(Object.keys(countsDuring(() => buffer.close())).join()).not.toMatch('cuMemFree');
    await eventually(() => expect(report().live[kind]).toBe(before));
  },
);

test('a fill sends at most its pattern', () => {
  expect(workOf(() => near.fill(0))).toEqual({ cuMemsetD8Async: 1 });
  expect(workOf(() => near.fill(1.5))).toEqual({ cuMemsetD32Async: 1 });
  expect(workOf(() => half(near).fill(1.5))).toEqual({ bytesUp: 4, gather_4x1_32: 1 });
});

test('dense pinned memory crosses the bus in one piece, however large', () => {
  using source = zeros([2 ** 21], pinned);
  const counts = countsDuring(() => source.copy({ memoryResource: device.memoryResource }).close());
  expect(counts.cuMemcpyHtoDAsync_v2).toBe(1);
});

test('staging a large upload takes a bounded amount of pinned memory', () => {
  using source = zeros([2 ** 24]);
  const counts = countsDuring(() => source.copy({ memoryResource: device.memoryResource }).close());
  expect(counts.cuMemcpyHtoDAsync_v2).toBe(32);
  expect(counts.cuMemHostAlloc).toBeLessThanOrEqual(8);
});

describe('no driver call is made for', () => {
  test.each([
    ['host copies, even with a stream', () => host.copyFrom(transposed(host), { stream: 12345n })],
    ['derived views', () => half(transposed(near)).ptr],
    ['an empty CUDA interface', () => StridedMemoryView.from(outside.array(0n, 0)).toArray()],
    ['an empty capsule', () => StridedMemoryView.from(near.sliced(':0').__dlpack__()).toArray()],
    ['an empty pointer', () => MemoryBuffer.fromHandle(0n, 0).deviceId],
    ['a pointer that is never used', () => MemoryBuffer.fromHandle(near.ptr, 4).close()],
  ])('%s', (_, action) => expect(countsDuring(action)).toEqual({}));
});

test('the driver is asked once where a pointer lives', () => {
  using buffer = MemoryBuffer.fromHandle(far.ptr, 4);
  const counts = countsDuring(() =>
    expect([buffer.deviceId, buffer.fill(0).deviceId]).toEqual([1, 1]),
  );
  expect(counts.cuPointerGetAttributes).toBe(1);
});

test('reading managed memory waits for the whole device only where access is not concurrent', () => {
  using view = zeros([1], new ManagedMemoryResource());
  const deviceWaits = () => countsDuring(() => view.borrow(() => {})).cuCtxSynchronize ?? 0;
  expect(deviceWaits()).toBe(0);
  vi.stubEnv('STRIDED_SIM_BASIC', '1');
  onTestFinished(vi.unstubAllEnvs);
  expect(deviceWaits()).toBeGreaterThan(0);
});

test('importing, copying, exporting and closing never wait for the device', async () => {
  using stream = device.createStream();
  const consumer = outside.stream();
  using source = settled([1, 2, 3]);
  // A wait on this thread would now never end.
  const resume = holdWork();
  const imported = StridedMemoryView.from(source.__dlpack__({ stream }), { stream });
  const copy = imported.sliced('::-1').copy();
  imported.close();
  const result = StridedMemoryView.from(copy.__dlpack__({ stream: consumer }), {
    stream: consumer,
  });
  copy.close();
  const order = [];
  const done = stream.done().then(() => order.push('done'));
  await new Promise(setImmediate);
  order.push('the event loop turned');
  resume();
  await done;
  expect(order).toEqual(['the event loop turned', 'done']);
  expect(result.toArray()).toEqual([3, 2, 1]);
  result.close();
});

test('an allocation waits for pending frees before it gives up', () => {
  using stream = device.createStream();
  const { free, total } = device.memoryInfo();
  call('simSetCapacity', total - free + 2 ** 20);
  try {
    for (const on of [stream, outside.stream(), undefined]) {
      device.memoryResource.allocate(2 ** 20, { stream: on }).close();
    }
  } finally {
    call('simSetCapacity', total);
  }
  device.memoryResource.trim();
  expect(device.memoryInfo().free).toBeGreaterThanOrEqual(free);
});

test('an allocation that fails frees the device memory that was dropped, and tries again', () => {
  settledStats();
  device.memoryResource.trim();
  const { free, total } = device.memoryInfo();
  const drop = () => device.memoryResource.allocate(2 ** 18).size;
  call('simSetCapacity', total - free + 2 ** 18);
  try {
    expect([drop(), drop(), drop()]).toEqual([2 ** 18, 2 ** 18, 2 ** 18]);
  } finally {
    call('simSetCapacity', total);
  }
});

test('the collector frees streams, events and device memory', async () => {
  await eventually(() => device.memoryResource.trim());
  const before = report().live;
  const abandon = () => {
    const stream = device.createStream();
    device.memoryResource.allocate(16, { stream });
    stream.record();
  };
  for (let index = 0; index < 200; index++) abandon();
  await eventually(() => {
    for (const [kind, count] of Object.entries(report().live)) {
      expect(count, kind).toBeLessThanOrEqual(before[kind]);
    }
  });
});
