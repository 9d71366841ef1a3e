// Python calls, aborts, workers, forks and copies, mixed at random, leave nothing behind and grow nothing.
// Usage: node mixed-soak.mjs [seconds] [seed]. With no seconds, it runs a fixed 1,200 steps.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep, setImmediate as turn } from 'node:timers/promises';
import { getHeapStatistics } from 'node:v8';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView as View } from '@strided/memoryview';
import { seeded } from '../../../../bench/lib/random.mjs';
import { collect, megabytes, python } from '../setup.mjs';

const [seconds, seed = 1] = process.argv.slice(2).map(Number);
const random = seeded(workerData ?? seed);
const below = (count) => Math.floor(random() * count);
const py = python();
if (isMainThread) {
  py.exec(`
    import contextlib, ctypes, sys, types, warnings, numpy as np
    from children import forked, terminated
    warnings.simplefilter('ignore', DeprecationWarning)

    def spin():
        while True: pass

    class MallocInfo(ctypes.Structure):
        _fields_ = [(name, ctypes.c_size_t) for name in
            'arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost'.split()]

    libc = ctypes.CDLL(None)

    def malloc_in_use():
        "Only glibc tells. Elsewhere the resident size has to do."
        if not hasattr(libc, 'mallinfo2'): return 0
        libc.mallinfo2.restype = MallocInfo
        info = libc.mallinfo2()
        return info.uordblks + info.hblkhd
  `);
}
const np = py.import('numpy');
const filled = (value) => View.empty([1 + below(512), 1024], 'int32').fill(value);

/** Half of all owners are left to the collector. */
const maybeClose = (view) => below(2) && view.close();

const LIGHT = [
  function importAndCopy(value) {
    const view = View.from(np.full([1 + below(512), 512], value));
    const copy = view.permuted([1, 0]).copy({ dtype: 'float32' });
    assert.equal(copy.get(-1, -1), value);
    [view, copy].forEach(maybeClose);
  },
  async function callOnAnotherThread(value) {
    const view = filled(value);
    const pending = py.callAsync(py.eval('lambda v: np.from_dlpack(v)[-1] + 1'), [view]);
    maybeClose(view);
    assert.equal(View.from(await pending).toTypedArray()[0], value + 1);
  },
  async function copyOnAnotherThread(value) {
    const view = filled(value);
    const copying = view.sliced('::-1').copyAsync();
    maybeClose(view);
    assert.equal(np.asarray(await copying).item(0), value);
  },
  function convertAndFail(value) {
    const box = py.eval('types.SimpleNamespace')(py.kwargs({ held: filled(value), list: [value] }));
    assert.deepEqual(py.toJs(box.list), [value]);
    py.with(py.eval('contextlib.suppress(IndexError)'), () => box.list.pop(9));
  },
];

const HEAVY = [
  function fork(value) {
    const child = py.eval('lambda v: forked(lambda: sys.exit(int(np.from_dlpack(v)[0, 0])))');
    assert.equal(child(filled(value).sliced('::-1')), value);
    assert.equal(py.eval('terminated("fork")'), -15);
  },
  async function abort() {
    const spinning = py.callAsync(py.eval('spin'), [], { signal: AbortSignal.timeout(below(5)) });
    await assert.rejects(spinning, { name: 'TimeoutError' });
  },
  async function worker() {
    const started = new Worker(new URL(import.meta.url), { workerData: 1 + below(1e9) });
    started.on('error', assert.ifError);
    await once(started, 'message');
    for (let count = below(20); count > 0; count--) await step(LIGHT);
    await sleep(below(10));
    await started.terminate();
  },
];

async function step(kinds) {
  await kinds[below(kinds.length)](below(100));
  await turn();
}

/** Runs a third of the soak, and measures what is left. */
async function third() {
  const end = Date.now() + (seconds * 1000) / 3;
  for (let count = 0; seconds ? Date.now() < end : count < 400; count++) {
    await step(below(25) === 0 ? HEAVY : LIGHT);
  }
  await py.callAsync(py.eval('int'));
  await collect(py);
  // Freed blocks are cached for half a second, and malloc keeps more until it is asked.
  await sleep(600);
  py.eval('getattr(libc, "malloc_trim", int)(0)');
  // Python's cache of attribute look-ups slowly fills with up to 4,096 of the names that it is given.
  py.eval('sys._clear_type_cache()');
  assert.deepEqual(memoryStats(), { allocations: 0, bytes: 0 });
  const heap = getHeapStatistics();
  const left = {
    // The room that V8 sets aside is not ours: on Node 24 its young generation alone passes 100 MB.
    residentOffHeapMB: megabytes() - heap.total_physical_size / 1e6,
    liveHeapMB: heap.used_heap_size / 1e6,
    mallocMB: py.eval('malloc_in_use()') / 1e6,
    pythonObjects: py.eval('sys.getallocatedblocks()'),
  };
  if (seconds) console.log(left);
  return left;
}

const MOST_GROWTH = { residentOffHeapMB: 20, liveHeapMB: 2, mallocMB: 1, pythonObjects: 500 };

if (isMainThread) {
  process.on('SIGTERM', () => assert.fail("a child's signal reached Node"));
  const [, warm, end] = [await third(), await third(), await third()];
  for (const [name, most] of Object.entries(MOST_GROWTH)) {
    assert.ok(end[name] - warm[name] < most, `${name} grew from ${warm[name]} to ${end[name]}`);
  }
} else {
  parentPort.postMessage('running');
  for (;;) await step(LIGHT);
}
