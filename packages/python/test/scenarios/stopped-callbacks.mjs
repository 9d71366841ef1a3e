// A worker that is stopped inside a nested callback runs no more JavaScript. If it did, it would
// leave an async context that is not the innermost one, for which Node ends the whole process.
import assert from 'node:assert/strict';
import { AsyncLocalStorage, AsyncResource, createHook } from 'node:async_hooks';
import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { hostMemory, MemoryBuffer } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { python } from '../setup.mjs';

const py = python();
const serving = py.import('serving');

/** Each runs `work` in an async context. */
const OUTER = {
  'a synchronous callback': (work) => serving.call(work),
  'a callback from an executor': (work) => py.callAsync(serving.call, [work]),
  'a callback from a coroutine': (work) => py.run(serving.acall(work)),
  'an awaited async callback': (work) => py.run(serving.await_call(async () => work())),
  "the program's own resource": (work) => new AsyncResource('own').runInAsyncScope(work),
  'a timer': (work) => setTimeout(work),
};

/** Each reaches `stop` through Python, by another of the addon's functions or with another result. */
const INNER = {
  'a call': (stop) => serving.call(stop),
  'two calls': (stop) => serving.call(() => serving.call(stop)),
  'a call that catches it and calls again': (stop) =>
    py.eval('lambda attempt, stop: attempt(stop) and attempt(stop) and 2 ** 64')(
      serving.attempt,
      stop,
    ),
  'an attribute': (stop) => py.eval('Stopping')(stop).attribute,
  'a conversion': (stop) => py.toJs(py.eval('StoppingList')(stop)),
  'an import': (stop) => View.from(py.eval('Stopping')(stop)),
  'a finalizer': (stop) => py.release(py.eval('Finalized')(stop)),
  // The main addon calls these, so the Python addon does not see them end.
  'a release': (stop) => releasing(stop).close(),
  'a release that Python causes'(stop) {
    const buffer = releasing(stop);
    const held = py.eval('lambda buffer: [buffer.__dlpack__()]')(buffer);
    buffer.close();
    py.eval('lambda held: held.clear() or 2 ** 64')(held);
  },
};

function releasing(stop) {
  const owner = hostMemory.allocate(8);
  return MemoryBuffer.fromHandle(owner.handle, 8, { owner, release: AsyncResource.bind(stop) });
}

const ENDINGS = {
  terminate() {
    parentPort.postMessage('inside');
    for (;;);
  },
  exit: () => process.exit(7),
};

async function check(outer, inner, ending) {
  const counts = new Int32Array(new SharedArrayBuffer(8));
  const worker = new Worker(new URL(import.meta.url), {
    workerData: { outer, inner, ending, counts },
  });
  worker.once('message', () => worker.terminate());
  const [code] = await once(worker, 'exit');
  assert.deepEqual(
    { code, stops: counts[0], wentOn: counts[1] },
    { code: ending === 'exit' ? 7 : 1, stops: 1, wentOn: 0 },
    `${ending} in ${inner}, in ${outer}`,
  );
}

if (isMainThread) {
  py.exec(`
    import contextlib
    class Stopping:
        def __init__(self, stop): self.stop = stop
        attribute = property(lambda self: self.stop())
        def __dlpack__(self, **_): self.stop()
        def __dlpack_device__(self): return 1, 0
    class StoppingList(list):
        def __init__(self, stop): self.stop = stop
        def __iter__(self): self.stop()
    class Finalized(Stopping):
        def __del__(self):
            with contextlib.suppress(SystemExit): self.stop()
  `);
  const [[firstOuter], [firstInner, ...otherInners]] = [OUTER, INNER].map(Object.keys);
  for (const outer of Object.keys(OUTER)) {
    for (const ending of Object.keys(ENDINGS)) await check(outer, firstInner, ending);
  }
  for (const inner of otherInners) await check(firstOuter, inner, 'terminate');
  assert.equal(await py.callAsync(serving.call, [() => 1]), 1);
} else {
  const { outer, inner, ending, counts } = workerData;
  // Node checks the order of contexts only while there is a hook.
  createHook({ init() {} }).enable();
  const stop = () => {
    counts[0]++;
    ENDINGS[ending]();
  };
  new AsyncLocalStorage().run('store', OUTER[outer], () => {
    try {
      INNER[inner](stop);
    } finally {
      counts[1]++;
    }
  });
}
