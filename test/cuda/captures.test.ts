// Another library captures a CUDA graph, as PyTorch does, while memory is being let go of.
import { MemoryBuffer } from '@strided/buffer';
import { ManagedMemoryResource } from '@strided/cuda';
import { closeCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  call,
  create,
  device,
  eventually,
  inContext,
  isSimulated,
  outside,
  pinned,
  settled,
} from './harness.js';

const [GLOBAL_MODE, BLOCKING, NON_BLOCKING] = [0, 0, 1];

function streamWith(flags) {
  const handle = inContext(() => create('cuStreamCreate', flags));
  onTestFinished(() => call('cuStreamDestroy_v2', handle));
  return handle;
}

/** Fails if the capture is ruined, or gains a node. It lasts long enough for other threads to act. */
async function capturing(stream, action) {
  inContext(() => call('cuStreamBeginCapture_v2', stream, GLOBAL_MODE));
  action();
  await new Promise((resolve) => setTimeout(resolve, 100));
  const graph = new BigUint64Array(1);
  inContext(() => call('cuStreamEndCapture', stream, graph));
  const nodes = isSimulated ? graph : new BigUint64Array(1);
  if (!isSimulated) call('cuGraphGetNodes', graph[0], 0, nodes);
  expect(nodes[0]).toBe(0n);
}

describe.each([
  ['device', device.memoryResource],
  ['pinned', pinned],
  ['managed', new ManagedMemoryResource()],
])('a consumer may drop %s memory in the middle of a capture', (_, memoryResource) => {
  test.each([
    ['that it took on a side stream', NON_BLOCKING, () => outside.stream()],
    ['that it took on the legacy stream', NON_BLOCKING, () => 1n],
    ['that it took on the stream being captured', NON_BLOCKING, (captured) => captured],
    ['on a stream that synchronises with the legacy one', BLOCKING, () => 1n],
  ])('%s', async (_, flags, consumer) => {
    const stream = streamWith(flags);
    const view = settled([1], { memoryResource });
    const capsule = view.__dlpack__({ stream: consumer(stream) });
    view.close();
    device.synchronize();
    await capturing(stream, () => closeCapsule(capsule));
  });
});

test('memory that was dropped during a capture is released after the next call', async () => {
  const [stream, release] = [outside.stream(), vi.fn()];
  const buffer = MemoryBuffer.fromHandle(outside.zeros(1), 4, { release });
  const capsule = buffer.__dlpack__({ stream });
  buffer.close();
  await capturing(stream, () => closeCapsule(capsule));
  expect(release).not.toHaveBeenCalled();
  settled([0]).close();
  await vi.waitFor(() => expect(release).toHaveBeenCalledOnce(), { timeout: 30_000 });
});

test('a capture may start while earlier frees are still waiting', async () => {
  const [side, stream, release] = [outside.stream(), outside.stream(), vi.fn()];
  const views = Array.from({ length: 50 }, () => {
    using buffer = MemoryBuffer.fromHandle(outside.zeros(1), 4, { release });
    return StridedMemoryView.fromDLPack(buffer.__dlpack__({ stream: -1 }), { stream: side });
  });
  outside.stall(side);
  if (isSimulated) call('simHold', 1);
  for (const view of views) view.close();
  await capturing(stream, () => isSimulated && call('simHold', 0));
  await eventually(() => expect(release).toHaveBeenCalledTimes(views.length));
});
