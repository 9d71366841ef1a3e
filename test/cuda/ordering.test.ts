import { MemoryBuffer } from '@strided/buffer';
import { Stream } from '@strided/cuda';
import { closeCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test, vi } from 'vitest';
import {
  call,
  create,
  device,
  eventually,
  inContext,
  outside,
  pinned,
  settled,
} from './harness.js';
import { scenarios } from './ordering-scenarios.js';

test.each(Object.keys(scenarios))('%s', (name) => scenarios[name]());

test('an upload that does not block has read pageable memory by the time it returns', () => {
  using stream = device.createStream();
  const uploads = Array.from({ length: 80 }, () => settled([0], { stream }));
  const source = new Uint32Array(1);
  outside.stall(stream);
  for (const [index, upload] of uploads.entries()) {
    source[0] = index;
    upload.copyFrom(source, { blocking: false });
  }
  expect(uploads.map((upload) => upload.get(0))).toEqual([...uploads.keys()]);
  for (const upload of uploads) upload.close();
});

test('a conversion waits for the pending work on either side, and for its stream', () => {
  const writer = outside.stream();
  using view = settled([0, 0], { memoryResource: pinned });
  const converted = (stream) => [...view.copyTo(new Float64Array(2), { cast: true, stream })];
  outside.writeLate(view.ptr, 2, 7, 1n);
  expect(converted()).toEqual([7, 7]);
  outside.writeLate(view.ptr, 2, 8, writer);
  expect(converted(writer)).toEqual([8, 8]);
  outside.writeLate(view.ptr, 2, 9, 1n);
  expect(view.copyFrom(Float64Array.of(1, 2), { cast: true }).toArray()).toEqual([1, 2]);
});

test('memory ordered on the per-thread stream can be used from another thread', async () => {
  using view = settled([0, 0], { stream: 2 });
  outside.writeLate(view.ptr, 2, 7, 2n);
  const values = new Uint32Array(2);
  await view.copyToAsync(values);
  expect([...values]).toEqual([7, 7]);
});

test('a consumer may destroy its stream before the memory is freed', async () => {
  const stream = inContext(() => create('cuStreamCreate', 1));
  using result = settled([0, 0]);
  const view = settled([7, 7]);
  closeCapsule(view.__dlpack__({ stream }));
  outside.stall(stream);
  inContext(() => call('cuMemcpyDtoDAsync_v2', result.ptr, view.ptr, 8, stream));
  call('cuStreamDestroy_v2', stream);
  view.close();
  settled([0, 0]).close();
  await eventually(() => expect(result.toArray()).toEqual([7, 7]));
});

test('so may the owner of a bare handle on which the memory is ordered', () => {
  const handle = inContext(() => create('cuStreamCreate', 1));
  const views = [handle, Stream.fromHandle(handle)].map((stream) => settled([7], { stream }));
  expect(views.map((view) => view.get(0))).toEqual([7, 7]);
  call('cuStreamDestroy_v2', handle);
  for (const view of views) view.close();
  device.memoryResource.trim();
});

test("a user's release runs at close, and after the pending work", () => {
  const [ptr, reader] = [outside.zeros(4), outside.stream()];
  using stream = device.createStream();
  const release = vi.fn(() => outside.read(ptr, 4, reader));
  const buffer = MemoryBuffer.fromHandle(ptr, 16, { release, stream });
  outside.stall(stream);
  buffer.fill(Uint32Array.of(7));
  buffer.close();
  expect(release.mock.results).toEqual([{ type: 'return', value: [7, 7, 7, 7] }]);
});

test("a producer's memory is given back only after the work done through an import", async () => {
  const [ptr, reader] = [outside.zeros(4), outside.stream()];
  using stream = device.createStream();
  const release = vi.fn(() => outside.read(ptr, 4, reader));
  const owner = MemoryBuffer.fromHandle(ptr, 16, { release });
  const view = StridedMemoryView.fromDLPack(owner.__dlpack__({ stream: -1 }), { stream });
  owner.close();
  outside.stall(stream);
  view.fill(1);
  view.close();
  await vi.waitFor(() => expect(release).toHaveBeenCalledOnce(), { timeout: 30_000 });
  expect(release).toHaveReturnedWith(Array(4).fill(0x01010101));
});
