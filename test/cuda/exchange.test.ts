import { ManagedMemoryResource } from '@strided/cuda';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test, vi } from 'vitest';
import { expectError } from '../support/errors.js';
import { device, lastDevice, outside, pinned, settled } from './harness.js';

/** A producer that is no view, so that only the protocol is used. */
const producerOf = (view) => ({
  __dlpack__: vi.fn((options) => view.__dlpack__(options)),
  __dlpack_device__: () => view.__dlpack_device__(),
});

describe.each([
  ['device', lastDevice.memoryResource, [2, lastDevice.id]],
  ['pinned', pinned, [3, 0]],
  ['managed', new ManagedMemoryResource(), [13, 0]],
])('%s memory', (_, memoryResource, dlDevice) => {
  const reversed = (view) => view.reshaped([2, 3]).permuted([1, 0]).sliced('::-2');

  test.each([
    ['DLPack', producerOf],
    [
      'the CUDA interface',
      (view) => ({
        __cuda_array_interface__: { ...view.__cuda_array_interface__, data: [view.ptr, false] },
      }),
    ],
  ])('keeps its space, address and layout through %s', (_, wrap) => {
    using owner = settled([0, 1, 2, 3, 4, 5], { memoryResource });
    using view = StridedMemoryView.from(wrap(reversed(owner)));
    expect([owner.__dlpack_device__(), view.__dlpack_device__()]).toEqual([dlDevice, dlDevice]);
    expect(view.ptr).toBe(owner.ptr + 8n);
    expect(view.toArray().flat()).toEqual([2, 5, 0, 3]);
  });

  test('is exported to the CPU with its pending writes', () => {
    using owner = settled([0, 0], { memoryResource });
    using source = settled([7, 8], { memoryResource: lastDevice.memoryResource });
    owner.copyFrom(source, { blocking: false });
    using view = StridedMemoryView.from(owner.__dlpack__({ dlDevice: [1, 0] }));
    expect(view.isDeviceAccessible).toBe(false);
    expect(view.toArray()).toEqual([7, 8]);
  });
});

test('an export of device memory to the CPU cannot avoid its copy', () => {
  using view = settled([1]);
  expectError(() => view.__dlpack__({ dlDevice: [1, 0], copy: false }), 'ERR_DEVICE');
});

test("a device producer is sent the consumer's stream, and a host producer none", () => {
  using stream = device.createStream();
  using onDevice = settled([1]);
  using onHost = StridedMemoryView.zeros([1], 'uint32');
  const sent = [onDevice, onHost].map((source) => {
    const producer = producerOf(source);
    using view = StridedMemoryView.from(producer, { stream });
    return [producer.__dlpack__.mock.calls[0][0].stream, view.stream];
  });
  expect(sent).toEqual([
    [stream.handle, stream],
    [undefined, null],
  ]);
});

test('both protocols refuse stream 0', () => {
  using view = settled([1]);
  expectError(() => view.__dlpack__({ stream: 0 }), 'ERR_PROTOCOL');
  const source = outside.array(view.ptr, 1, { stream: 0 });
  expectError(() => StridedMemoryView.from(source), 'ERR_PROTOCOL');
});

test('the CUDA interface is exported as version 3, with byte strides and the stream', () => {
  using stream = device.createStream();
  using view = settled([0, 1, 2, 3], { stream });
  expect(view.sliced('1::2').__cuda_array_interface__).toMatchObject({
    shape: [2],
    strides: [8],
    typestr: '<u4',
    data: [view.ptr + 4n, false],
    stream: stream.handle,
    version: 3,
  });
});

test.each([0, 1, 2, 3])('version %i of the CUDA interface imports from any device', (version) => {
  using view = StridedMemoryView.from(outside.array(outside.zeros(2, lastDevice), 2, { version }));
  expect([view.deviceId, view.toArray()]).toEqual([lastDevice.id, [0, 0]]);
});

test("with no stream given, an import works on the producer's", () => {
  const [ptr, stream] = [outside.zeros(2), outside.stream()];
  outside.writeLate(ptr, 2, 7, stream);
  using view = StridedMemoryView.from(outside.array(ptr, 2, { stream }));
  expect([view.stream, view.toArray()]).toEqual([stream, [7, 7]]);
});
