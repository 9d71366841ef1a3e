import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { collect, python, rejection, until } from './setup.mjs';

const py = python();
const serving = py.import('serving');
const newLog = () => py.eval('[]');
const all = (iterable) => Readable.from(iterable).toArray();

async function itemsOf(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

describe.each([
  ['a generator', serving.count, serving.stuck, 'Aborted'],
  ['an async generator', serving.acount, serving.astuck, 'CancelledError'],
])('iterating %s', (_, count, stuck, interruption) => {
  test('gives each item, in a loop, a stream or overlapping next() calls', async () => {
    expect(await itemsOf(py.iterate(count([], 3)))).toEqual([0, 1, 2]);
    expect(await all(py.iterate(count([], 3)))).toEqual([0, 1, 2]);
    const iterator = py.iterate(count([], 2));
    const steps = await Promise.all([0, 1, 2, 3].map(() => iterator.next()));
    expect(steps.map(({ done, value }) => (done ? 'done' : value))).toEqual([0, 1, 'done', 'done']);
  });

  test('does not run ahead, and is closed by the time that a loop is left', async () => {
    const log = newLog();
    const generator = count(log);
    for await (const item of py.iterate(generator)) {
      await sleep(20);
      expect(log.length).toBe(item + 1);
      if (item === 1) break;
    }
    expect(py.toJs(log)).toEqual([0, 1, 'closed']);
  });

  test('is stopped and closed by an abort during a step', async () => {
    const [log, stop] = [newLog(), new AbortController()];
    const generator = stuck(log);
    const items = rejection(itemsOf(py.iterate(generator, stop)));
    await until(py, 'log', { log });
    stop.abort('why');
    expect(await items).toBe('why');
    await expect.poll(() => py.toJs(log)).toEqual(['started', interruption, 'closed']);
  });

  test('is closed by an abort between steps, which the next one reports', async () => {
    const [log, stop] = [newLog(), new AbortController()];
    const generator = count(log);
    const iterator = py.iterate(generator, stop);
    await iterator.next();
    stop.abort('why');
    await expect.poll(() => py.toJs(log)).toEqual([0, 'closed']);
    expect([await rejection(iterator.next()), (await iterator.next()).done]).toEqual(['why', true]);
  });

  test('never starts if the signal has aborted', async () => {
    const log = newLog();
    expect(
      await rejection(itemsOf(py.iterate(count(log), { signal: AbortSignal.abort('why') }))),
    ).toBe('why');
    await sleep(20);
    expect(py.toJs(log)).toEqual([]);
  });

  test('is stopped by a return() during a step', async () => {
    const log = newLog();
    const iterator = py.iterate(stuck(log));
    await iterator.next();
    const pending = iterator.next();
    await until(py, 'log', { log });
    expect([(await iterator.return()).done, (await pending).done]).toEqual([true, true]);
    await expect.poll(() => py.toJs(log)).toEqual(['started', interruption, 'closed']);
  });

  test('is closed once it has been dropped', async () => {
    const log = newLog();
    await py.iterate(count(log)).next();
    await collect(py);
    await expect.poll(() => py.toJs(log)).toEqual([0, 'closed']);
  });
});

describe('a blocking iterable', () => {
  test('has a thread of its own, and leaves the event loop and the executor free', async () => {
    const queue = py.import('queue').Queue();
    const source = py.eval(
      'lambda queue, ident: ((item, ident()) for item in iter(queue.get, None))',
    );
    const readers = [0, 1].map(() => py.iterate(source(queue, serving.ident)));
    const steps = readers.map((reader) => reader.next());
    await py.callAsync(queue.put, ['a']);
    queue.put('b');
    const items = (await Promise.all(steps)).map(({ value }) => py.toJs(value));
    expect(items.map(([item]) => item).sort()).toEqual(['a', 'b']);
    expect(
      new Set([items[0][1], items[1][1], serving.ident(), await py.callAsync(serving.ident)]).size,
    ).toBe(4);
    queue.put('c');
    expect((await readers[0].next()).value[1]).toBe(items[0][1]);
    await Promise.all(readers.map((reader) => reader.return()));
  });

  test('may be any, with None and objects that have a `then` among its items', async () => {
    const [none, mock] = await itemsOf(py.iterate([null, py.import('unittest.mock').Mock()]));
    expect([none, String(mock)]).toEqual([null, expect.stringContaining('<Mock')]);
  });

  test('stays open, if it is a file', async () => {
    const file = py.import('io').StringIO('a\nb\n');
    for await (const _ of py.iterate(file)) break;
    expect(file.read()).toBe('b\n');
  });

  test('passes on an exception: from iter(), a step or closing', async () => {
    py.exec(`
      def bad_close():
          try:
              yield 1
          finally:
              raise OSError('closing')
    `);
    const leave = async () => {
      for await (const _ of py.iterate(py.eval('bad_close()'))) break;
    };
    const failures = [
      itemsOf(py.iterate(5)),
      itemsOf(py.iterate(py.eval('(1 / x for x in [1, 0])'))),
      leave(),
    ];
    const types = (await Promise.all(failures.map(rejection))).map((error) => error.pythonType);
    expect(types).toEqual(['TypeError', 'ZeroDivisionError', 'OSError']);
  });
});

describe('an async iterable', () => {
  py.exec(`
    import asyncio, contextvars
    variable = contextvars.ContextVar('variable')

    async def in_one_task():
        task = asyncio.current_task()
        variable.set('kept')
        yield 0
        yield [variable.get(), asyncio.current_task() is task]

    async def timed():
        async with asyncio.timeout(0.01):
            yield 0
            yield 1

    async def broken():
        try:
            yield 0
        finally:
            raise OSError('broken')

    class Countdown:
        left = 2
        def __aiter__(self):
            return self
        async def __anext__(self):
            if self.left == 0:
                raise StopAsyncIteration
            self.left -= 1
            return self.left
  `);

  test('needs no wrapper, and other proxies have no async iterator', async () => {
    expect(await itemsOf(py.eval('Countdown()'))).toEqual([1, 0]);
    expect(py.eval('[1]')[Symbol.asyncIterator]).toBeUndefined();
    expect(await itemsOf(py.eval('[1]'))).toEqual([1]);
  });

  test('takes all its steps in one task', async () => {
    expect(py.toJs((await itemsOf(py.eval('in_one_task()')))[1])).toEqual(['kept', true]);
  });

  test('fails, and does not hang, if it is cancelled between two items', async () => {
    const iterator = py.iterate(py.eval('timed()'));
    await iterator.next();
    await sleep(100);
    expect((await rejection(iterator.next())).pythonType).toMatch(/CancelledError/);
  });

  test('passes on an exception, from a step or from closing', async () => {
    const leave = async () => {
      for await (const _ of py.eval('broken()')) break;
    };
    for (const fail of [() => itemsOf(py.eval('broken()')), leave]) {
      expect((await rejection(fail())).pythonType).toBe('OSError');
    }
  });
});
