// However the process ends with everything live, it does not crash, Python's atexit handlers run
// once and after JavaScript's listeners, and Python's files are flushed.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { isMainThread, Worker } from 'node:worker_threads';
import { StridedMemoryView } from '@strided/memoryview';
import { again, python } from '../setup.mjs';

function makeEverythingLive(path) {
  const py = python();
  py.exec(`
    import atexit, threading, time, numpy as np, pyarrow
    from producers import Producer
    started = threading.Event()
    def spin(view=None):
        started.set()
        while True:
            view is None or np.from_dlpack(view).sum()
    def sleep():
        started.set()
        time.sleep(1000)
  `);
  const np = py.eval('np');
  const file = py.eval('open')(path, 'w');
  file.write('written');
  const native = StridedMemoryView.zeros([1024], 'int32');
  const typed = new Int32Array(4).fill(2);
  const atExit = 'lambda a, b: atexit.register(lambda: print("atexit", a.sum() + b.sum()))';
  py.eval(atExit)(np.from_dlpack(native), np.asarray(typed));
  // The deleters of the last two take the GIL without asking whether Python is still there.
  const sources = ['np.ones(9)', 'b"bytes"', 'pyarrow.array(np.ones(9))', 'Producer([2])'];
  const objects = sources.map((source) => py.eval(source));
  const views = objects.map((object) => StridedMemoryView.from(object));
  const unconsumed = [objects[3].__dlpack__(), py.eval('view.__dlpack__()', { view: views[3] })];
  py.exec('', { cycle: views });
  globalThis.live = [file, native, views, unconsumed, views[0].toTypedArray()];
  return py;
}

function exitWhile(py, name) {
  py.callAsync(py.eval(name));
  py.callAsync(py.eval('print'), ['never']);
  py.eval('started.wait()');
  process.exit(5);
}

const ENDINGS = {
  natural: [0, () => {}],
  'process.exit': [3, () => process.exit(3)],
  uncaught: [1, () => setTimeout(assert.fail)],
  'daemon thread': [
    0,
    (py) =>
      py.eval('threading.Thread(target=spin, args=[v], daemon=True).start()', {
        v: new Int8Array(9),
      }),
  ],
  // They are still waiting for the GIL, to leave, when the threads to interrupt are listed.
  'threads that are ending': [
    0,
    async (py) => {
      const [executor, nap] = [py.executor({ threads: 32 }), py.eval('time.sleep')];
      await Promise.all(Array.from({ length: 32 }, () => py.callAsync(nap, [0.05], { executor })));
      // PyO3 asks this function about a set that it walks, so this gives the others their turn.
      py.exec('import operator; operator.length_hint = lambda *_: time.sleep(0.05) or 0');
      py.exec('threading.Thread(target=spin, daemon=True).start()');
      executor.close();
      await delay(1);
    },
  ],
  'busy call': [5, (py) => exitWhile(py, 'spin')],
  'blocked call': [5, (py) => exitWhile(py, 'sleep')],
  'busy worker': [
    6,
    async (py) => {
      new Worker(new URL(import.meta.url));
      await py.callAsync(py.eval('started.wait'));
      process.exit(6);
    },
  ],
};

const [ending, path] = process.argv.slice(2);
if (!isMainThread) {
  python().eval('spin()');
} else if (ending === undefined) {
  const folder = mkdtempSync(join(tmpdir(), 'strided-exit-'));
  const check = async ([name, [code]]) => {
    const file = join(folder, name);
    const { stderr, ...seen } = await again(import.meta.url, [name, file]);
    const stdout = 'listener\natexit 8\n';
    assert.deepEqual(
      seen,
      { code, signal: null, stdout },
      `${name}: ${JSON.stringify(seen)} ${stderr}`,
    );
    if (name !== 'uncaught') assert.equal(stderr, '', name);
    assert.equal(readFileSync(file, 'utf8'), 'written', name);
  };
  await Promise.all(Object.entries(ENDINGS).map(check)).finally(() =>
    rmSync(folder, { recursive: true }),
  );
} else {
  const py = makeEverythingLive(path);
  process.on('exit', () => py.eval('print("listener")'));
  await ENDINGS[ending][1](py);
}
