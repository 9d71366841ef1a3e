import { fromYuv, resize, resizeAsync } from '@strided/image';
import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { expectError } from '../support/errors.js';
import { device, pinned } from './harness.js';

const bytes = Uint8Array.from({ length: 30_000 }, (_, at) => at * 7);
const host = View.fromTypedArray(bytes, { shape: [100, 100, 3] });
const size = [20, 30];

test('device memory is refused on either side', () => {
  const { memoryResource } = device;
  using there = host.copy({ memoryResource });
  const frame = { format: 'NV12', width: 100, height: 100, matrix: 'bt709' } as const;
  expectError(() => resize(there, { size }), 'ERR_DEVICE', 'the picture is in');
  expectError(() => resize(host, { size: [100, 100], out: there }), 'ERR_DEVICE', 'out is in');
  expectError(() => resize(host, { size, memoryResource }), 'ERR_DEVICE');
  expectError(() => fromYuv(there, frame), 'ERR_DEVICE');
  expectError(() => fromYuv(bytes, { ...frame, out: there }), 'ERR_DEVICE');
});

test.each([resize, resizeAsync])(
  'pinned memory is read once its stream has written it, %#',
  async (run) => {
    using stream = device.createStream();
    using there = host.copy({ memoryResource: device.memoryResource });
    using picture = View.zeros(host.shape, 'uint8', { memoryResource: pinned });
    picture.copyFrom(there, { stream, blocking: false });
    using found = await run(picture, { size, memoryResource: pinned });
    expect([found.isDeviceAccessible, found.equals(resize(host, { size }))]).toEqual([true, true]);
  },
);
