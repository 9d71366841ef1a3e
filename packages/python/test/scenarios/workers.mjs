// Workers share one interpreter, which outlives the one that started it. What a worker holds is
// released when it ends, even if it is terminated in the middle of a call.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setImmediate as turn } from 'node:timers/promises';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { isWindows } from '../../../../test/support/platform.mjs';
import { again, collect, python } from '../setup.mjs';

const TASKS = {
  start(py) {
    py.exec(`
      import atexit, threading, weakref, numpy as np
      atexit.register(print, 'atexit', end='')
      shared, gate, arrays = np.zeros(3), threading.Event(), []
      def tracked():
          array = np.ones(1000)
          arrays.append(weakref.ref(array))
          return array
    `);
  },
  async count(py, slot) {
    const shared = py.eval('shared');
    for (let i = 0; i < 2000; i++) {
      const view = StridedMemoryView.from(i % 100 ? shared : await py.callAsync(shared.view));
      view.set([slot], view.get(slot) + 1);
      view.close();
    }
  },
  async hold(py) {
    const array = py.eval('tracked()');
    globalThis.live = [array, StridedMemoryView.from(py.eval('tracked()'))];
    const late = py.eval('lambda *held: [tracked(), gate.wait()]');
    const call = py.callAsync(late, [array, StridedMemoryView.zeros([9], 'int8')]);
    while (py.eval('len(arrays)') < 3) await turn();
    parentPort.postMessage('holding');
    await call;
  },
};

const start = (...workerData) => new Worker(new URL(import.meta.url), { workerData });
const finish = async (...task) => assert.deepEqual(await once(start(...task), 'exit'), [0]);

const MODES = {
  alone: () => finish('start'),
  async together() {
    await finish('start');
    await Promise.all([0, 1, 2].map((slot) => finish('count', slot)));
    const py = python();
    assert.deepEqual(py.toJs(py.eval('shared')), [2000, 2000, 2000]);

    const worker = start('hold');
    await once(worker, 'message');
    await worker.terminate();
    py.eval('gate.set()');
    await py.callAsync(py.eval('int'));
    await collect(py);
    assert.deepEqual(py.toJs(py.eval('[alive() for alive in arrays]')), [null, null, null]);
    assert.deepEqual(memoryStats(), { allocations: 0, bytes: 0 });
  },
};

if (!isMainThread) {
  await TASKS[workerData[0]](python(), workerData[1]);
} else if (process.argv[2] === undefined) {
  for (const mode of Object.keys(MODES)) {
    // On Windows only the main thread can run the handlers.
    const stdout = isWindows && mode === 'alone' ? '' : 'atexit';
    const ended = { code: 0, signal: null, stdout, stderr: '' };
    assert.deepEqual(await again(import.meta.url, [mode]), ended);
  }
} else {
  await MODES[process.argv[2]]();
}
