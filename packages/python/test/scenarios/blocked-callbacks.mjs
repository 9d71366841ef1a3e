// A callback never hangs the process: not when its thread is blocked, has ended, or has nothing else
// to do. The cases take ten seconds each, so they run at once.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread, parentPort, Worker } from 'node:worker_threads';
import { again, caught, python, until } from '../setup.mjs';

const BLOCKED = /RuntimeError.*10 s.*callAsync/s;
const py = isMainThread && process.argv[2] === undefined ? undefined : python();
const serving = py?.import('serving');
const newLog = () => py.eval('[]');

const CASES = {
  async 'a synchronous call that waits for threads'() {
    let calls = 0;
    const started = performance.now();
    assert.match(caught(() => serving.in_threads(() => calls++, 3)).message, BLOCKED);
    assert.ok(performance.now() - started >= 10_000);
    await sleep(50);
    assert.equal(calls, 0);
  },
  async 'a synchronous call while a promise is awaited'() {
    const log = newLog();
    let thread;
    const alive = setInterval(() => {}, 1000);
    await new Promise((resolve) => {
      thread = serving.in_background(() => sleep(100, resolve()), log);
    });
    thread.join();
    clearInterval(alive);
    assert.match(log[0], BLOCKED);
  },
  'a synchronous call while an awaitable is awaited'() {
    const coroutine = serving.await_value(serving.call(() => sleep(1)));
    const log = newLog();
    const run = py.import('functools').partial(py.import('asyncio').run, coroutine);
    serving.in_background(run, log).join();
    assert.match(log[0], BLOCKED);
  },
  'JavaScript that waits for the thread'() {
    const flag = new Int32Array(new SharedArrayBuffer(4));
    const work = 'lambda f, flag: lambda: [s.attempt(f), flag.__setitem__(0, 1)][0]';
    const log = newLog();
    const thread = serving.in_background(
      py.eval(work, { s: serving })(() => 1, flag),
      log,
    );
    while (Atomics.wait(flag, 0, 0, 50) === 'timed-out');
    thread.join();
    assert.match(log[0], BLOCKED);
  },
  async 'many short synchronous calls are no fault'() {
    const log = newLog();
    serving.in_background(() => 'answered', log);
    const nap = py.import('time').sleep;
    for (let round = 0; round < 11; round++) nap(1);
    await until(py, 'log', { log });
    assert.equal(log[0], 'answered');
  },
  async 'a slow promise is no fault'() {
    assert.equal(await py.callAsync(serving.call, [() => sleep(11_000, 'slow')]), 'slow');
  },
  async 'a worker that has ended'() {
    await once(new Worker(new URL(import.meta.url)), 'exit');
    for (const text of [
      serving.attempt(py.eval('left')),
      await py.callAsync(serving.attempt, [py.eval('left')]),
    ]) {
      assert.match(text, /^RuntimeError: .*has ended.*callAsync/);
    }
    // What the worker threw cannot be the same error here.
    assert.match(
      caught(() => py.eval('future.result()')).message,
      /JavaScriptError: Error: of the worker/,
    );
  },
  'held callables, executors and iterators keep nothing alive'() {
    py.exec('', { held: () => 1 });
    globalThis.live = [
      py.executor({ threads: 2 }),
      py.iterate(serving.count([])),
      py.iterate(serving.acount([])),
    ];
    py.callAsync(serving.ident, [], { executor: live[0] });
    for (const iterator of live.slice(1)) iterator.next();
  },
  async 'an abort lets an import of NumPy finish'() {
    const [stop, log] = [new AbortController(), newLog()];
    const importing = py.eval('lambda log: [__import__("numpy"), s.spin(log)]', { s: serving });
    const aborted = py.callAsync(importing, [log], stop).catch(() => {});
    await until(py, '"numpy._core._multiarray_umath" in __import__("sys").modules');
    stop.abort();
    await aborted;
    assert.equal((await py.importAsync('numpy')).ones(2).sum(), 2);
  },
  'an aborted call keeps nothing alive'() {
    py.callAsync(py.import('time').sleep, [1000], { signal: AbortSignal.timeout(50) }).catch(
      () => {},
    );
  },
  'threads that go on calling back end with the process, in silence'() {
    py.exec(
      `
      import threading
      def forever():
          while True:
              try:
                  callback()
              except Exception:
                  pass
      for daemon in [True, False] * 2:
          threading.Thread(target=forever, daemon=daemon).start()
      `,
      { callback: () => 1 },
    );
    return sleep(100);
  },
  async 'an uncaught PythonError leaves its worker'() {
    const worker = new Worker(new URL(import.meta.url), { argv: ['throw'] });
    const [error] = await once(worker, 'error');
    assert.equal(error.pythonType, 'ZeroDivisionError');
  },
};

if (!isMainThread) {
  if (process.argv[2] === 'throw') py.eval('1 / 0');
  const failing = () => {
    throw new Error('of the worker');
  };
  py.exec(
    `
    import concurrent.futures
    future = concurrent.futures.Future()
    try:
        left()
    except Exception as error:
        future.set_exception(error)
    `,
    { left: failing },
  );
  parentPort.close();
} else if (process.argv[2] === undefined) {
  const check = async (name) => {
    const seen = await again(import.meta.url, [name]);
    assert.deepEqual(
      seen,
      { code: 0, signal: null, stdout: '', stderr: '' },
      `${name}: ${seen.stderr}`,
    );
  };
  await Promise.all(Object.keys(CASES).map(check));
} else {
  await CASES[process.argv[2]]();
}
