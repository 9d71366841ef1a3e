// Python's arrays keep the bytes of a typed array, whatever happens to it or to its thread.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { collect, python } from '../setup.mjs';

const py = python();
const np = py.import('numpy');
const COUNT = 1 << 24;

if (isMainThread) {
  py.exec('kept = []');
  const worker = new Worker(new URL(import.meta.url));
  await once(worker, 'message');
  await worker.terminate();

  const array = new Float32Array(COUNT).fill(2);
  py.eval('kept').append(np.asarray(array));
  new ReadableStream({ type: 'bytes', start: (controller) => controller.enqueue(array) }).cancel();
  assert.equal(array.length, 0);

  await collect(py);
  const sums = py.toJs(py.eval('[float(each.sum(dtype="f8")) for each in kept]'));
  assert.deepEqual(sums, [2 * COUNT, 2 * COUNT, 2 * COUNT]);

  const memory = new WebAssembly.Memory({ initial: 1 });
  const inWasm = np.asarray(new Uint8Array(memory.buffer, 0, 4));
  memory.grow(100);
  inWasm.fill(3);
  assert.deepEqual([...new Uint8Array(memory.buffer, 0, 5)], [3, 3, 3, 3, 0]);
} else {
  for (const name of ['asarray', 'from_dlpack'])
    py.eval('kept').append(np[name](new Float32Array(COUNT).fill(2)));
  parentPort.postMessage('kept');
  setInterval(() => {}, 1000);
}
