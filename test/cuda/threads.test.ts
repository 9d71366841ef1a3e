import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { runSource } from '../support/child.js';
import { childEnv, device, outside, settled } from './harness.js';

const prelude = `
  const { Device } = require('@strided/cuda');
  const { StridedMemoryView } = require('@strided/memoryview');
  const { parentPort, workerData } = require('node:worker_threads');
  const device = new Device();
`;

const start = (source, workerData) => new Worker(prelude + source, { eval: true, workerData });

test('a worker sees the pending work on shared device memory, and the main thread sees its', async () => {
  using stream = device.createStream();
  using view = settled([0, 0, 0], { stream });
  outside.writeLate(view.ptr, 2, 7, stream);
  const worker = start(
    `const view = StridedMemoryView.fromShared(workerData);
     view.copyFrom(view.sliced('::-1'), { stream: device.createStream() });`,
    view.share(),
  );
  expect(await once(worker, 'exit')).toEqual([0]);
  expect(view.toArray()).toEqual([0, 7, 7]);
});

test.each([
  ['a stream that it made', 'device.createStream()'],
  ['its per-thread stream', '2'],
])('device memory outlives the worker that ordered it on %s', async (_, stream) => {
  const worker = start(`
    const options = { memoryResource: device.memoryResource, stream: ${stream} };
    const view = StridedMemoryView.empty([2], 'int8', options);
    view.fill(5);
    parentPort.postMessage(view.share());`);
  const [[token]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
  using view = StridedMemoryView.fromShared(token);
  expect(view.toArray()).toEqual([5, 5]);
});

test('workers can be terminated while they wait for the device', async () => {
  const source = `
    const stream = device.createStream();
    const view = StridedMemoryView.zeros([64, 64], 'int8', { memoryResource: device.memoryResource, stream });
    (async () => {
      for (;;) {
        await Promise.all([view.permuted([1, 0]).copyAsync(), stream.done()]);
        parentPort.postMessage('working');
      }
    })();`;
  const terminate = async () => {
    const worker = start(source);
    await once(worker, 'message');
    return worker.terminate();
  };
  expect(await Promise.all([terminate(), terminate(), terminate()])).toEqual([1, 1, 1]);
});

test('a process waits for done(), and exits cleanly with work pending and memory open', async () => {
  const source = `
    import { Device } from '@strided/cuda';
    import { StridedMemoryView } from '@strided/memoryview';
    const { memoryResource } = new Device();
    const stream = new Device().createStream();
    const view = StridedMemoryView.zeros([256, 256], 'int8', { memoryResource, stream });
    stream.done().then(() => {
      globalThis.kept = [view.permuted([1, 0]).copy().__dlpack__(), stream.record()];
      console.log('done');
    });`;
  expect(await runSource(source, { env: childEnv })).toBe('done\n');
});
