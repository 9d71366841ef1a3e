// Each scenario gives wrong data, or touches freed memory, if one stream fails to wait for another.
import { exportCudaArrayInterface } from '@strided/cai';
import { ManagedMemoryResource } from '@strided/cuda';
import { closeCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { expect } from 'vitest';
import { device, lastDevice, outside, pinned, settled } from './harness.js';
import { add } from './user-kernels.js';

const LEGACY = 1n;
const PER_THREAD = 2n;
const zeros = [0, 0, 0, 0];
const sevens = [7, 7, 7, 7];

/** A view on a stream of its own, which will soon fill it with sevens. */
function aboutToBeSevens(memoryResource = device.memoryResource) {
  using stream = device.createStream();
  const view = settled(zeros, { stream, memoryResource });
  stream.synchronize();
  outside.writeLate(view.ptr, 4, 7, stream);
  return view;
}

function exportWaits(consumer, options) {
  using view = aboutToBeSevens();
  closeCapsule(view.__dlpack__(options));
  expect(outside.read(view.ptr, 4, consumer)).toEqual(sevens);
}

export const scenarios = {
  'a stream waits for another stream'() {
    using first = device.createStream();
    using second = device.createStream();
    const ptr = outside.zeros(4);
    outside.writeLate(ptr, 4, 7, first);
    second.wait(first);
    expect(outside.read(ptr, 4, second)).toEqual(sevens);
  },

  'a stream waits for an event that has since been closed'() {
    using first = device.createStream();
    using second = device.createStream();
    const ptr = outside.zeros(4);
    outside.writeLate(ptr, 4, 7, first);
    const event = first.record();
    second.wait(event);
    event.close();
    expect(outside.read(ptr, 4, second)).toEqual(sevens);
  },

  'a copy on another stream waits for the source'() {
    using other = device.createStream();
    using destination = settled(zeros, { stream: other });
    using source = aboutToBeSevens();
    destination.copyFrom(source, { stream: other });
    expect(outside.read(destination.ptr, 4, other)).toEqual(sevens);
  },

  'a copy on another stream waits for earlier writes to the destination'() {
    using other = device.createStream();
    using source = settled([1, 2, 3, 4], { stream: other });
    using destination = aboutToBeSevens();
    destination.copyFrom(source, { stream: other, blocking: true });
    expect(destination.toArray()).toEqual([1, 2, 3, 4]);
  },

  "the destination's stream waits back for a copy on another stream"() {
    using other = device.createStream();
    using source = settled(sevens, { stream: other });
    using destination = settled(zeros);
    outside.stall(other);
    destination.copyFrom(source, { stream: other });
    expect(outside.read(destination.ptr, 4, LEGACY)).toEqual(sevens);
  },

  'a later write to the source waits for a copy that reads it'() {
    using other = device.createStream();
    using source = settled(sevens);
    using destination = settled(zeros, { stream: other });
    outside.stall(other);
    destination.copyFrom(source);
    source.fill(9);
    expect(source.toArray()).toEqual([9, 9, 9, 9]);
    expect(destination.toArray()).toEqual(sevens);
  },

  'a strided copy to another device waits for the source'() {
    using destination = settled([0, 0], { memoryResource: lastDevice.memoryResource });
    using source = aboutToBeSevens();
    destination.sliced('::-1').copyFrom(source.sliced('::2'));
    expect(destination.toArray()).toEqual([7, 7]);
  },

  "a copy given another device's stream is ordered on it"() {
    using far = lastDevice.createStream();
    using source = settled(sevens);
    using destination = settled(zeros);
    outside.stall(LEGACY);
    destination.copyFrom(source, { stream: far });
    far.synchronize();
    expect(outside.read(destination.ptr, 4, outside.stream())).toEqual(sevens);
  },

  "a copy given another device's stream follows the work on it"() {
    const writer = outside.stream();
    using far = lastDevice.createStream();
    using source = settled(zeros);
    using destination = settled(zeros);
    outside.writeLate(source.ptr, 4, 7, writer);
    far.wait(writer);
    expect(destination.copyFrom(source, { stream: far }).toArray()).toEqual(sevens);
  },

  'reading pinned memory waits for a download that does not block'() {
    using host = settled(zeros, { memoryResource: pinned });
    using source = aboutToBeSevens();
    host.copyFrom(source, { blocking: false });
    expect(host.get(3)).toBe(7);
  },

  'writing pinned memory waits for an upload that does not block'() {
    using stream = device.createStream();
    using host = settled(sevens, { memoryResource: pinned });
    using destination = settled(zeros, { stream });
    outside.stall(stream);
    destination.copyFrom(host, { blocking: false });
    host.fill(9);
    expect(destination.toArray()).toEqual(sevens);
  },

  'an upload from strided pinned memory waits for its pending writes'() {
    using destination = settled([0, 0]);
    using host = aboutToBeSevens(pinned);
    destination.copyFrom(host.sliced('::2'), { blocking: false });
    expect(destination.toArray()).toEqual([7, 7]);
  },

  'reading managed memory waits for a copy on another stream'() {
    using managed = settled(zeros, { memoryResource: new ManagedMemoryResource() });
    using source = aboutToBeSevens();
    managed.copyFrom(source);
    expect(managed.borrow((array) => [...array])).toEqual(sevens);
  },

  'an export with no stream makes the legacy stream wait': () => exportWaits(LEGACY),
  'an export on stream 1 makes the legacy stream wait': () => exportWaits(LEGACY, { stream: 1 }),
  'an export on stream 2 makes the per-thread stream wait': () =>
    exportWaits(PER_THREAD, { stream: 2 }),

  "an export makes the consumer's stream wait"() {
    const stream = outside.stream();
    exportWaits(stream, { stream });
  },

  'an export that copies orders the copy too'() {
    const stream = outside.stream();
    using view = aboutToBeSevens();
    using copy = StridedMemoryView.from(view.__dlpack__({ stream, copy: true }), { stream: -1 });
    expect(copy.ptr).not.toBe(view.ptr);
    expect(outside.read(copy.ptr, 4, stream)).toEqual(sevens);
  },

  'the stream that the CUDA interface names has joined all pending work'() {
    using other = device.createStream();
    using view = settled(zeros);
    outside.stall(other);
    view.buffer.fill(Uint32Array.of(7), { stream: other });
    const { data, stream } = exportCudaArrayInterface(view);
    expect(outside.read(data[0], 4, stream)).toEqual(sevens);
  },

  'an import by the CUDA interface waits for the producer'() {
    const [ptr, producer] = [outside.zeros(4), outside.stream()];
    using stream = device.createStream();
    outside.writeLate(ptr, 4, 7, producer);
    using view = StridedMemoryView.from(outside.array(ptr, 4, { stream: producer }), { stream });
    expect(view.toArray()).toEqual(sevens);
  },

  'the producer of a CUDA interface waits for the work done through the import'() {
    const [ptr, producer] = [outside.zeros(4), outside.stream()];
    using stream = device.createStream();
    using view = StridedMemoryView.from(outside.array(ptr, 4, { stream: producer }), { stream });
    outside.stall(stream);
    view.fill(7);
    expect(outside.read(ptr, 4, producer)).toEqual(sevens);
  },

  'an import by a CUDA interface that names no stream waits for the legacy one'() {
    const ptr = outside.zeros(4);
    using stream = device.createStream();
    outside.writeLate(ptr, 4, 7, LEGACY);
    using view = StridedMemoryView.from(outside.array(ptr, 4, { stream: null }), { stream });
    expect(view.toArray()).toEqual(sevens);
  },

  'a launch waits for each of its arrays'() {
    using sum = settled(zeros);
    using dense = aboutToBeSevens();
    using any = aboutToBeSevens(pinned);
    add.launch({ grid: 1, block: 4 }, sum, dense, any);
    expect(sum.toArray()).toEqual([14, 14, 14, 14]);
  },

  'later work on an array waits for a launch on another stream'() {
    using stream = device.createStream();
    using sum = settled(zeros);
    using input = settled(sevens);
    outside.stall(stream);
    add.launch({ grid: 1, block: 4, stream }, sum, input, input);
    input.fill(0);
    expect([input.toArray(), sum.toArray()]).toEqual([zeros, [14, 14, 14, 14]]);
  },

  "a launch waits for an imported array's producer, and the producer for it"() {
    const [ptr, producer] = [outside.zeros(4), outside.stream()];
    using stream = device.createStream();
    const array = outside.array(ptr, 4, { stream: producer });
    outside.writeLate(ptr, 4, 7, producer);
    add.launch({ grid: 1, block: 4, stream }, array, array, array);
    expect(outside.read(ptr, 4, producer)).toEqual([14, 14, 14, 14]);
  },

  'freeing waits for a launch'() {
    using stream = device.createStream();
    using sum = settled(zeros, { stream });
    const input = settled(sevens);
    outside.stall(stream);
    add.launch({ grid: 1, block: 4 }, sum, input, input);
    input.close();
    settled(zeros).close();
    expect(sum.toArray()).toEqual([14, 14, 14, 14]);
  },

  'a cast that narrows on its way to another device waits for the source'() {
    using source = aboutToBeSevens();
    using result = source.copy({ dtype: 'uint8', memoryResource: lastDevice.memoryResource });
    expect(result.toArray()).toEqual(sevens);
  },

  'take waits for its indices'() {
    using table = settled([0, 1, 2, 3, 4, 5, 6, 7]);
    using indices = aboutToBeSevens();
    using result = table.take(indices);
    expect(result.toArray()).toEqual(sevens);
  },

  'concat waits for each of its arrays'() {
    using first = settled([1]);
    using second = aboutToBeSevens();
    using result = StridedMemoryView.concat([first, second]);
    expect(result.toArray()).toEqual([1, ...sevens]);
  },

  'equals waits for both arrays'() {
    using first = settled(sevens);
    using second = aboutToBeSevens();
    expect(first.equals(second)).toBe(true);
  },

  'orderAfter makes the library wait for outside work'() {
    const stream = outside.stream();
    using view = settled(zeros);
    outside.writeLate(view.ptr, 4, 7, stream);
    view.orderAfter(stream);
    expect(view.toArray()).toEqual(sevens);
  },

  'freeing waits for a stream that received the memory'() {
    using consumer = device.createStream();
    const view = settled(sevens);
    closeCapsule(view.__dlpack__({ stream: consumer }));
    outside.stall(consumer);
    const values = outside.startReading(view.ptr, 4, consumer);
    view.close();
    settled(zeros).close();
    expect(values()).toEqual(sevens);
  },

  'freeing waits for the stream given to close'() {
    const reader = outside.stream();
    const buffer = device.memoryResource.allocate(16).copyFrom(Uint32Array.from(sevens));
    outside.stall(reader);
    const values = outside.startReading(buffer.handle, 4, reader);
    buffer.close({ stream: reader });
    settled(zeros).close();
    expect(values()).toEqual(sevens);
  },

  'freeing waits for a copy that was told not to order'() {
    using stream = device.createStream();
    using destination = settled(zeros, { stream });
    const source = settled(sevens);
    outside.stall(stream);
    destination.copyFrom(source, { stream: -1 });
    source.close();
    settled(zeros).close();
    expect(destination.toArray()).toEqual(sevens);
  },
};
