import { setTimeout as sleep } from 'node:timers/promises';
import { memoryStats } from '@strided/buffer';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { posixTest } from '../../../test/support/declared.js';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { caught, collect, python, rejection, until } from './setup.mjs';

const py = python();
const np = py.import('numpy');
const serving = py.import('serving');
const { call, attempt, acall, await_call: awaitCall, in_threads: inThreads, ident } = serving;

/** Each way in which Python can come to call `callback`. */
const ROUTES = {
  'a synchronous call': async (...args) => call(...args),
  'an executor': (...args) => py.callAsync(call, args),
  'a coroutine': (...args) => py.run(acall(...args)),
  'a coroutine that awaits it': (callback, ...args) =>
    py.run(awaitCall(async (...given) => callback(...given), ...args)),
};

describe.each(Object.entries(ROUTES))('a callback from %s', (name, route) => {
  test('gets its arguments as results, and gives its result as an argument', async () => {
    let seen: unknown[] = [];
    const callback = (...args) => {
      seen = args;
      return [1, { a: 2n ** 70n }, undefined, Float32Array.of(3)];
    };
    const result = await route(callback, null, 2n ** 60n, 'é', np.arange(2));
    expect([...seen.slice(0, 3), py.toJs(seen[3])]).toEqual([null, 2n ** 60n, 'é', [0, 1]]);
    expect(py.toJs(result).slice(0, 3)).toEqual([1, { a: 2n ** 70n }, null]);
    expect(py.toJs(np.asarray(result[3]))).toEqual([3]);
  });

  test.each([new TypeError('mine'), 'text', undefined, null, 0])(
    'throws %s back as that same value',
    async (thrown) => {
      const failing = route(() => {
        throw thrown;
      });
      expect(await rejection(failing)).toBe(thrown);
    },
  );

  test('passes on a PythonError, as the same error', async () => {
    const error = caught(() => py.eval('1 / 0'));
    const failing = route(() => {
      throw error;
    });
    expect(await rejection(failing)).toBe(error);
  });

  test('fails if its result cannot be passed', async () => {
    expect(await rejection(route(() => new WeakMap()))).toMatchObject({ code: 'ERR_ARGUMENT' });
  });

  test(`nests in ${name}, forty deep`, async () => {
    const isSynchronous = name === 'a synchronous call';
    const down = isSynchronous
      ? (n) => (n === 0 ? 0 : 1 + call(down, n - 1))
      : async (n) => (n === 0 ? 0 : 1 + (await route(down, n - 1)));
    expect(await route(down, 40)).toBe(40);
  });
});

describe('a function in Python', () => {
  test('is one callable, with its name', async () => {
    function named() {}
    const same = py.eval('lambda a, b: a is b');
    expect([same(named, named), same(named, () => {})]).toEqual([true, false]);
    const held = py.eval('f', { f: named });
    expect([await py.callAsync(same, [held, named]), held.__name__]).toEqual([true, 'named']);
  });

  test('takes keywords as a last plain object', () => {
    const keywords = py.kwargs({ b: 2, ['__proto__']: 3 });
    const seen = [];
    call((...args) => void seen.push(args), 1, keywords);
    call((...args) => void seen.push(args), 1);
    expect(seen.map((args) => args.length)).toEqual([2, 1]);
    expect(Object.entries(seen[0][1])).toEqual([
      ['b', 2],
      ['__proto__', 3],
    ]);
  });

  test('raises what Python can catch, by its own type if it came from Python', () => {
    const failing = () => {
      throw new RangeError('too far');
    };
    expect(attempt(failing)).toBe('JavaScriptError: RangeError: too far');
    expect(attempt(() => py.eval('{}["key"]'))).toBe("KeyError: 'key'");
  });

  test('raises an exception that still pickles', () => {
    py.exec(`
      def pickled(function):
          try:
              function()
          except KeyError as error:
              return repr(__import__('copy').deepcopy(error)), len(__import__('pickle').dumps(error)) > 0
    `);
    const result = py.eval('pickled')(() => py.eval('{}[1]'));
    expect(py.toJs(result)).toEqual(['KeyError(1)', true]);
  });

  test('leaves the traceback of the exception that its caller is handling', () => {
    py.exec(`
      def handling(function):
          try:
              1 / 0
          except ZeroDivisionError as error:
              function()
              return error.__traceback__ is not None
    `);
    expect(py.eval('handling')(() => void caught(() => py.eval('{}[1]')))).toBe(true);
  });

  test('works with map, sorted and a NumPy loop, reading views', () => {
    expect(py.toJs(py.eval('sorted')([3, 1, 2], py.kwargs({ key: (x) => -x })))).toEqual([3, 2, 1]);
    const largest = (row) => {
      using view = StridedMemoryView.from(row);
      return Math.max(...view.toArray());
    };
    const table = np.arange(py.float(6)).reshape(2, 3);
    expect(py.toJs(np.apply_along_axis(largest, 1, table))).toEqual([2, 5]);
  });

  test('is freed with its closure once Python drops it, and not before', async () => {
    const holder = py.eval('[]');
    const closures = [0, 1, 2].map(() => {
      const closure = { big: new Array(1000) };
      holder.append(() => closure.big.length);
      return new WeakRef(closure);
    });
    await collect(py);
    expect(py.eval('[f() for f in holder]', { holder }).length).toBe(3);
    py.eval('holder.pop() and None', { holder });
    await py.callAsync(py.eval('lambda holder: holder.pop() and None'), [holder]);
    await collect(py);
    expect(closures.map((closure) => closure.deref() !== undefined)).toEqual([true, false, false]);
  });

  test('frees the errors that it threw, caught or not', async () => {
    const errors = [];
    const throwing = (make) => () => {
      const error = make();
      errors.push(new WeakRef(error));
      throw error;
    };
    for (const make of [() => new Error('x'), () => caught(() => py.eval('1 / 0'))]) {
      attempt(throwing(make));
      caught(() => call(throwing(make)));
    }
    await collect(py);
    expect(errors.map((error) => error.deref())).toEqual([
      undefined,
      undefined,
      undefined,
      undefined,
    ]);
  });

  test('lets go of the views in a result that fails to cross', async () => {
    await collect(py);
    const before = settledStats();
    const view = StridedMemoryView.zeros([4], 'int8');
    expectError(() => call(() => [view, Symbol()]), 'ERR_ARGUMENT');
    view.close();
    expect(memoryStats()).toEqual(before);
  });

  test("runs as a finalizer: at once on a release, and later under a view's close()", async () => {
    const finalize = py.import('weakref').finalize;
    const log = [];
    const [first, second] = [np.ones(1), np.ones(1)];
    finalize(first, () => log.push('first'));
    finalize(second, () => log.push('second'));
    const view = StridedMemoryView.from(second);
    py.release(first, second);
    view.close();
    expect(log).toEqual(['first']);
    await expect.poll(() => log).toEqual(['first', 'second']);
  });

  test('takes up to 16,384 arguments', async () => {
    const spread = py.eval('lambda f, count: f(*range(count))');
    const count = (...args) => args.length;
    expect([spread(count, 16384), await py.callAsync(spread, [count, 16384])]).toEqual([
      16384, 16384,
    ]);
    expect(caught(() => spread(count, 16385)).message).toMatch(/TypeError.*pass a list/);
  });

  posixTest('raises in a forked child', () => {
    py.exec(`
      def forked(function):
          import os, serving
          if (child := os.fork()) == 0:
              os._exit(7 if 'forked process cannot call' in serving.attempt(function) else 1)
          return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    `);
    expect(py.eval('forked')(() => 1)).toBe(7);
  });
});

describe('a promise that a callback returns', () => {
  test('is waited for on another thread, without the GIL', async () => {
    const callback = async (x) => {
      await sleep(30);
      return py.eval('x * 2', { x });
    };
    expect(await py.callAsync(call, [callback, 21])).toBe(42);
    const error = new Error('late');
    const failing = py.callAsync(call, [() => sleep(1).then(() => Promise.reject(error))]);
    expect(await rejection(failing)).toBe(error);
  });

  test('is an awaitable on its own thread, any number of times', async () => {
    const awaitable = call(() => sleep(150, 'value'));
    expect(py.eval('__import__("inspect").isawaitable')(awaitable)).toBe(true);
    const results = [py.run(awaitable), py.run(serving.await_value(awaitable))];
    expect([...(await Promise.all(results)), await py.run(awaitable)]).toEqual(
      Array(3).fill('value'),
    );
    const error = new Error('rejected');
    expect(await rejection(py.run(call(() => Promise.reject(error))))).toBe(error);
  });

  test('cannot be awaited on its own thread, which says so at once', () => {
    const run = () => py.import('asyncio').run(awaitCall(async () => 1));
    expect(caught(run).message).toMatch(/RuntimeError.*callAsync/);
  });

  test('does not hold up the asyncio loop when it is awaited', async () => {
    let release = null;
    const waiting = py.run(awaitCall(() => new Promise((resolve) => (release = resolve))));
    await expect.poll(() => release).not.toBe(null);
    release(await py.run(py.import('asyncio').sleep(0, 'other')));
    expect(await waiting).toBe('other');
  });

  test('is reported if it rejects and nobody awaits it', async () => {
    py.exec(
      'import sys; unraisable = []; sys.unraisablehook = lambda u: unraisable.append(str(u.exc_value))',
    );
    py.release(call(() => Promise.reject(new Error('unseen'))));
    await until(py, 'unraisable');
    py.exec('sys.unraisablehook = sys.__unraisablehook__');
    expect(py.toJs(py.eval('unraisable'))).toEqual(['Error: unseen']);
  });
});

describe('the calls that a callback makes', () => {
  test("run on the waiting thread, while others' keep their order", async () => {
    const log = py.eval('[]');
    const callback = async () => {
      await sleep(20);
      await py.callAsync(log.append, ['nested']);
      return py.callAsync(ident);
    };
    const outer = py.callAsync(py.eval('lambda f, log: [f(), log.append("outer")][0]'), [
      callback,
      log,
    ]);
    await py.callAsync(log.append, ['later']);
    expect([await outer, py.toJs(log)]).toEqual([
      await py.callAsync(ident),
      ['nested', 'outer', 'later'],
    ]);
  });

  test('keep their order if the callback does not wait for them', async () => {
    const log = py.eval('[]');
    const callback = async () => void py.callAsync(log.append, ['not awaited']);
    await py.callAsync(py.eval('lambda f, log: [f(), log.append("outer")]'), [callback, log]);
    await py.callAsync(log.append, ['last']);
    expect(py.toJs(log)).toEqual(['outer', 'not awaited', 'last']);
  });

  test("do not wait behind a call that waits for Python's own threads", async () => {
    const double = (index) => py.callAsync(py.eval('lambda x: 2 * x'), [index]);
    expect(py.toJs(await py.callAsync(inThreads, [double, 4]))).toEqual([0, 2, 4, 6]);
  });

  test('do not wait behind a call that awaits the callback on a loop of its own', async () => {
    const coroutine = awaitCall(() => py.callAsync(py.eval('abs'), [-3]));
    expect(await py.callAsync(py.import('asyncio').run, [coroutine])).toBe(3);
  });

  test('go to an executor that is free', async () => {
    using executor = py.executor();
    const own = await py.callAsync(ident, [], { executor });
    await sleep(20);
    expect(await py.callAsync(call, [() => py.callAsync(ident, [], { executor })])).toBe(own);
  });

  test('may alternate between a coroutine, an executor and an iteration', async () => {
    const innermost = async () => {
      const items = [];
      for await (const item of serving.acount([], 2)) items.push(item);
      return items;
    };
    const result = py.run(acall(() => py.callAsync(call, [() => py.run(acall(innermost))])));
    expect(py.toJs(await result)).toEqual([0, 1]);
  });
});
