// A worker can be stopped between any two native calls. Nothing on its way is left behind.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { collect, python } from '../setup.mjs';

const py = python();
const STEPS = {
  lend(length = py.eval('len'), view = View.zeros([9], 'int8')) {
    return () => length([view, view, view]);
  },
  import:
    (array = py.eval('arrays[0]')) =>
    () =>
      View.from(array).close(),
  describe:
    (array = py.eval('arrays[1]')) =>
    () =>
      View.fromArrayInterface(array).close(),
  export:
    (array = py.eval('arrays[2]')) =>
    () =>
      array.__dlpack__(),
};

if (isMainThread) {
  py.exec('import sys, numpy as np\narrays = [np.ones(1) for _ in range(3)]');
  const references = () => py.toJs(py.eval('list(map(sys.getrefcount, arrays))'));
  const before = references();
  for (let round = 0; round < 40; round++) {
    const workerData = Object.keys(STEPS)[round % 4];
    const worker = new Worker(new URL(import.meta.url), { workerData });
    await once(worker, 'message');
    await sleep(3);
    await worker.terminate();
  }
  await collect(py);
  assert.deepEqual([memoryStats(), references()], [{ allocations: 0, bytes: 0 }, before]);
} else {
  const step = STEPS[workerData]();
  parentPort.postMessage('running');
  for (;;) step();
}
