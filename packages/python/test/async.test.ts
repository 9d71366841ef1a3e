import { getEventListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { collect, python, rejection, until } from './setup.mjs';

const py = python();
const serving = py.import('serving');
const asyncio = py.import('asyncio');
const { call, acall, spin, ident } = serving;
const newLog = () => py.eval('[]');
const never = () => new Promise(() => {});

describe('a signal', () => {
  const CALLS = {
    callAsync: (options) => py.callAsync(ident, [], options),
    importAsync: (options) => py.importAsync('json', options),
    run: (options) => py.run(asyncio.sleep(0), options),
  };

  describe.each(Object.entries(CALLS))('of %s', (_, start) => {
    test('that has already aborted rejects with its reason', async () => {
      expect(await rejection(start({ signal: AbortSignal.abort('why') }))).toBe('why');
    });

    test('has one listener for many calls, and none afterwards', async () => {
      const { signal } = new AbortController();
      const calls = Array.from({ length: 30 }, () => start({ signal }));
      expect(getEventListeners(signal, 'abort')).toHaveLength(1);
      await Promise.all(calls);
      expect(getEventListeners(signal, 'abort')).toHaveLength(0);
    });
  });

  test('must be one, in options that are an object', async () => {
    for (const options of [
      { signal: {} },
      { signal: null },
      { signal: new AbortController() },
      1,
    ]) {
      await expectRejection(CALLS.callAsync(options), 'ERR_ARGUMENT');
      await expectRejection(py.run(py.eval('[]'), options), 'ERR_ARGUMENT');
      expectError(() => py.iterate([], options), 'ERR_ARGUMENT');
    }
  });

  test('stops a running call past `except Exception`, and spares the next', async () => {
    const [log, stop] = [newLog(), new AbortController()];
    const running = py.callAsync(spin, [log], stop);
    const next = py.callAsync(py.eval('lambda: sum(range(1000))'));
    await until(py, 'log', { log });
    stop.abort();
    expect(await rejection(running)).toBe(stop.signal.reason);
    expect([await next, py.toJs(log)]).toEqual([499500, ['started', 'Aborted']]);
  });

  test('keeps a queued call from starting, and lets go of its arguments', async () => {
    await collect(py);
    const before = settledStats();
    const [log, gate, stop] = [newLog(), py.import('threading').Event(), new AbortController()];
    const first = py.callAsync(gate.wait);
    const view = StridedMemoryView.zeros([8], 'int8');
    const second = py.callAsync(spin, [log, view], stop);
    view.close();
    stop.abort('why');
    expect(await rejection(second)).toBe('why');
    await expect.poll(memoryStats).toEqual(before);
    gate.set();
    await Promise.all([first, py.callAsync(ident)]);
    expect(py.toJs(log)).toEqual([]);
  });

  test('rejects at once in native code, which keeps its arguments until it ends', async () => {
    py.exec(`
      def blocked(lock, log, view):
          try:
              log.append('started')
              lock.acquire()
              # Another thread sends the abort, which must not land in the finally block.
              while True:
                  __import__('time').sleep(0.001)
          finally:
              log.append(int(view[3]))
    `);
    const [log, lock, stop] = [newLog(), py.import('threading').Lock(), new AbortController()];
    lock.acquire();
    const view = StridedMemoryView.zeros([2 ** 20], 'int32').fill(7);
    const running = py.callAsync(py.eval('blocked'), [lock, log, view], stop);
    view.close();
    await until(py, 'log', { log });
    await sleep(20);
    stop.abort('why');
    expect([await rejection(running), log.length]).toEqual(['why', 1]);
    lock.release();
    await py.callAsync(ident);
    expect(py.toJs(log)).toEqual(['started', 7]);
  });

  test('that aborts as a call ends never hits another', async () => {
    const work = py.eval('lambda n: sum(i for i in range(n))');
    for (let round = 0; round < 600; round++) {
      const stop = new AbortController();
      const doomed = py.callAsync(work, [round * 5], stop).catch(() => {});
      const spared = py.callAsync(work, [100]);
      for (const end = performance.now() + (round % 20) / 100; performance.now() < end; );
      stop.abort();
      expect(await spared).toBe(4950);
      await doomed;
    }
  });

  test('ends the wait of a call for a callback, which can then call back to clean up', async () => {
    const guarded = py.eval(
      'lambda first, second: [s.attempt(first), second(s.attempt(second, 0))]',
      { s: serving },
    );
    const [stop, log] = [new AbortController(), []];
    const first = () => {
      stop.abort('why');
      return never();
    };
    const second = (x) => sleep(50).then(() => log.push(x));
    expect(await rejection(py.callAsync(guarded, [first, second], stop))).toBe('why');
    await expect.poll(() => log).toEqual([0, 1]);
  });

  test('of an outer call spares the call that its callback runs on the same thread', async () => {
    const [stop, gate, log] = [new AbortController(), py.import('threading').Event(), newLog()];
    const work = py.eval(
      'lambda log, gate: [log.append(1), gate.wait(), sum(i for i in range(9))][2]',
    );
    let inner = null;
    const outer = py.callAsync(call, [() => (inner = py.callAsync(work, [log, gate]))], stop);
    await until(py, 'log', { log });
    stop.abort('why');
    expect(await rejection(outer)).toBe('why');
    await sleep(30);
    gate.set();
    expect(await inner).toBe(36);
  });

  test('stops a call that is starting threads', async () => {
    const work = py.eval('lambda f: [f(int, 1) for _ in iter(int, 1)]');
    for (let round = 0; round < 100; round++) {
      await rejection(py.callAsync(work, [serving.in_threads], { signal: AbortSignal.timeout(2) }));
    }
    expect(await py.callAsync(py.eval('int'))).toBe(0);
  });

  test('cancels a coroutine', async () => {
    const [log, stop] = [newLog(), new AbortController()];
    const running = py.run(serving.sleep(log), stop);
    await until(py, 'log', { log });
    stop.abort('why');
    expect(await rejection(running)).toBe('why');
    await expect.poll(() => py.toJs(log)).toEqual(['started', 'CancelledError']);
  });

  test('closes a coroutine that never started', async () => {
    const coroutine = serving.sleep(newLog());
    await rejection(py.run(coroutine, { signal: AbortSignal.abort() }));
    expect(py.import('inspect').getcoroutinestate(coroutine)).toBe('CORO_CLOSED');
  });
});

describe('an executor', () => {
  test('runs as many calls at once as it has threads, beside the default one', async () => {
    using executor = py.executor({ threads: 3 });
    const meet = py.eval('lambda barrier: [barrier.wait(60), ident()][1]', { ident });
    const barrier = py.import('threading').Barrier(4);
    const meetings = [executor, executor, executor, undefined].map((executor) =>
      py.callAsync(meet, [barrier], { executor }),
    );
    const threads = await Promise.all(meetings);
    const later = await Promise.all(
      threads.flatMap(() => threads.map(() => py.callAsync(ident, [], { executor }))),
    );
    expect([new Set(threads).size, executor.threads]).toEqual([4, 3]);
    expect(threads.slice(0, 3)).toEqual(expect.arrayContaining([...new Set(later)]));
  });

  test('finishes its queue when closed, then ends its threads and refuses more', async () => {
    const executor = py.executor();
    const local = py.import('threading').local();
    const mark = py.eval('type("Mark", (), {})')();
    const alive = py.import('weakref').ref(mark);
    const calls = [
      py.callAsync(py.eval('setattr'), [local, 'mark', mark], { executor }),
      py.callAsync(py.eval('int'), [], { executor }),
    ];
    py.release(mark);
    executor.close();
    executor.close();
    await expectRejection(py.callAsync(ident, [], { executor }), 'ERR_CLOSED');
    expect(await Promise.all(calls)).toEqual([null, 0]);
    await until(py, 'alive() is None', { alive });
  });

  test('is refused a count or an option that makes no sense', async () => {
    for (const threads of [0, -1, 1.5, '2', null, 1025]) {
      expectError(() => py.executor({ threads }), 'ERR_ARGUMENT', /threads/);
    }
    await expectRejection(py.callAsync(ident, [], { executor: { threads: 1 } }), 'ERR_ARGUMENT');
  });
});

describe('importAsync', () => {
  test('imports on another thread, and rejects what import() throws', async () => {
    py.exec(`
      import sys, threading
      importers = []
      sys.addaudithook(lambda event, args: event == 'exec' and 'colorsys' in str(args[0]) and importers.append(threading.get_ident()))
    `);
    expect(py.toJs((await py.importAsync('colorsys')).rgb_to_hsv(0, 0, 0))).toEqual([0, 0, 0]);
    expect(py.toJs(py.eval('importers'))).toEqual([await py.callAsync(ident)]);
    expect((await rejection(py.importAsync('no_such'))).pythonType).toBe('ModuleNotFoundError');
    await expectRejection(py.importAsync(1), 'ERR_ARGUMENT');
  });
});

describe('run', () => {
  test('uses one lasting loop on its own thread, where coroutines meet', async () => {
    const queue = await py.run(acall(asyncio.Queue));
    const got = py.run(queue.get());
    await py.run(queue.put('item'));
    expect(await got).toBe('item');
    const threads = [
      await py.run(acall(ident)),
      await py.run(acall(ident)),
      await py.callAsync(ident),
      ident(),
    ];
    expect([threads[0] === threads[1], new Set(threads).size]).toEqual([true, 3]);
  });

  test('awaits a task of that loop, which goes on between calls', async () => {
    const task = await py.run(acall(asyncio.ensure_future, asyncio.sleep(0.01, 'done')));
    await until(py, 'task.done()', { task });
    expect(await py.run(task)).toBe('done');
  });

  test.each([
    ['1 / 0', 'ZeroDivisionError'],
    ['__import__("sys").exit(3)', 'SystemExit'],
    ['__import__("asyncio").current_task().cancel()', 'asyncio.exceptions.CancelledError'],
  ])('rejects for %s, also in an inner task, and the loop goes on', async (source, type) => {
    py.exec(`
      import asyncio
      async def failing(source):
          eval(source)
          await asyncio.sleep(0)
      async def outer(source):
          await asyncio.create_task(failing(source))
    `);
    for (const name of ['failing', 'outer']) {
      expect((await rejection(py.run(py.eval(name)(source)))).pythonType).toBe(type);
    }
    expect(await py.run(asyncio.sleep(0, 1))).toBe(1);
  });

  test('rejects what cannot be awaited', async () => {
    await expectRejection(py.run(Promise.resolve()), 'ERR_ARGUMENT');
    await expectRejection(py.run(acall), 'ERR_PYTHON', /TypeError.*function/);
  });
});
