import { inspect } from 'node:util';
import { StridedError, slice } from '@strided/layout';
import { PythonError } from '@strided/python';
import { describe, expect, test } from 'vitest';
import { expectError, expectRejection } from '../../../test/support/errors.js';
import { caught, collect, python } from './setup.mjs';

const py = python();
const np = py.import('numpy');
const weakref = py.import('weakref');

py.exec(`
  import contextlib, threading

  class Box:
      def __init__(self, value=None):
          self.value = value
      def get(self):
          return self.value
      @property
      def broken(self):
          raise KeyError('inside')

  def fail(held=None):
      raise ValueError('bad value') from KeyError('cause')

  @contextlib.contextmanager
  def logged(log):
      log.append('enter')
      try:
          yield 42
      except BaseException as error:
          log.append(repr(error))
          raise
      else:
          log.append('exit')
`);
const Box = py.eval('Box');

describe('a proxy', () => {
  test('calls with keywords, leaving out those that are undefined', () => {
    const a = np.arange(6, py.kwargs({ dtype: 'float32', step: undefined })).reshape(2, 3);
    expect([a.dtype.name, py.toJs(a.shape)]).toEqual(['float32', [2, 3]]);
  });

  test('reads, writes, tests and deletes attributes', () => {
    const box = new Box(1);
    box.other = [2];
    expect([box.value, py.toJs(box.other), 'other' in box]).toEqual([1, [2], true]);
    delete box.other;
    expect([box.other, 'other' in box]).toEqual([undefined, false]);
  });

  test('does not take a failing property for a missing one', () => {
    expect(caught(() => Box().broken).pythonType).toBe('KeyError');
  });

  test('gets and sets items by index, slice and tuple', () => {
    const a = np.arange(6).reshape(2, 3);
    py.setItem(a, py.tuple(0, slice(1)), -1);
    expect(py.toJs(py.getItem(a, 0))).toEqual([0, -1, -1]);
  });

  test('iterates lazily, and past None', () => {
    expect([...py.eval('[None, 0]')]).toEqual([null, 0]);
    const [a, b] = py.import('itertools').count(5);
    expect([a, b]).toEqual([5, 6]);
    expect(() => [...Box()]).toThrow(/not iterable/);
  });

  test('prints and converts as Python does', () => {
    expect([inspect(np.arange(2)), `${np.arange(2)}`]).toEqual(['array([0, 1])', '[0 1]']);
    expect([Number(np.float32(1.5)), np.int64(2) + 1]).toEqual([1.5, 3]);
  });

  test('can be awaited', async () => {
    expect((await Box(7)).value).toBe(7);
  });

  test('cannot be frozen, so that no other proxy is', () => {
    expect(() => Object.freeze(Box())).toThrow(TypeError);
    expect(Box(1).value).toBe(1);
  });
});

describe('release', () => {
  test('is immediate on disposal, even after a method was read', () => {
    const box = Box(1);
    const [alive, get] = [weakref.ref(box), box.get];
    expect(get()).toBe(1);
    box[Symbol.dispose]();
    py.release(box, 1, null);
    expect(alive()).toBe(null);
    for (const use of [() => box.value, () => Box(box), get, () => py.toJs(box)]) {
      expectError(use, 'ERR_CLOSED');
    }
    expect(inspect(box)).toContain('ERR_CLOSED');
  });

  test('follows collection, which a method holds off', async () => {
    const boxes = py.eval('__import__("weakref").WeakSet()');
    const methods = [Box(1), Box(2)].map((box) => boxes.add(box) ?? box.get);
    methods.pop();
    await collect(py);
    expect([boxes.__len__(), methods[0]()]).toEqual([1, 1]);
  });
});

describe('eval and exec', () => {
  test('eval shows its variables to comprehensions, and keeps none', () => {
    expect(py.toJs(py.eval('[n * i for i in range(3)]', { n: 2 }))).toEqual([0, 2, 4]);
    expect(caught(() => py.eval('n')).pythonType).toBe('NameError');
  });

  test('exec keeps its variables and definitions', () => {
    py.exec('def scaled(x): return x * factor', { factor: 3 });
    expect(py.eval('scaled(2)')).toBe(6);
  });

  test('arguments of the wrong kind are refused', () => {
    const uses = [() => py.eval(1), () => py.exec('', []), () => py.import(), () => py.float('1')];
    for (const use of uses) expectError(use, 'ERR_ARGUMENT');
  });
});

describe('an exception', () => {
  test('becomes ERR_PYTHON with its type and traceback', () => {
    const error = caught(() => py.eval('fail()'));
    expect(error).toBeInstanceOf(StridedError);
    expect(error).toBeInstanceOf(PythonError);
    expect(error).toMatchObject({ code: 'ERR_PYTHON', pythonType: 'ValueError' });
    expect(error.traceback).toMatch(/KeyError: 'cause'.*in fail\nValueError: bad value/s);
    expect(error.traceback).not.toContain('<strided>');
    expect(error.message).toMatch(/^ValueError: bad value\n.*in fail/s);
  });

  test.each([
    ['__import__("numpy").linalg.inv([[0]])', 'numpy.linalg.LinAlgError'],
    ['__import__("sys").exit(3)', 'SystemExit'],
    ['1 +', 'SyntaxError'],
    ['(lambda f: f(f))(lambda f: f(f))', 'RecursionError'],
  ])('from %s is a %s', (source, type) => {
    expect(caught(() => py.eval(source)).pythonType).toBe(type);
  });

  test("does not keep its frames' variables alive, nor those of its causes", () => {
    py.exec(`
      def fail_twice(held):
          try:
              fail(held)
          except ValueError:
              raise ExceptionGroup('both', [caught(held)])
      def caught(held):
          try:
              fail(held)
          except ValueError as error:
              return error
    `);
    for (const name of ['fail', 'fail_twice']) {
      const box = Box();
      const alive = weakref.ref(box);
      const error = caught(() => py.eval(name)(box));
      py.release(box);
      expect([alive(), error.traceback]).toEqual([null, expect.stringContaining('bad value')]);
    }
  });

  test('is there as an object, after a call on any thread', async () => {
    const open = py.eval('open');
    const errors = [
      caught(() => open('/no/file')),
      await py.callAsync(open, ['/no/file']).catch((e) => e),
    ];
    for (const { exception } of errors) {
      expect([exception.errno, exception.filename]).toEqual([2, '/no/file']);
      expect(py.eval('isinstance(e, FileNotFoundError)', { e: exception })).toBe(true);
    }
    expect(Object.keys(errors[0])).not.toContain('exception');
  });
});

describe('with', () => {
  const logged = py.eval('logged');

  test('enters, runs the body and exits', () => {
    const log = py.eval('[]');
    expect(py.with(logged(log), (value) => log.append(value) ?? 'result')).toBe('result');
    expect(py.toJs(log)).toEqual(['enter', 42, 'exit']);
  });

  test('shows the manager a JavaScript error, and throws that same error on', () => {
    const [log, error] = [py.eval('[]'), new Error('from JavaScript')];
    const body = () => {
      throw error;
    };
    expect(caught(() => py.with(logged(log), body))).toBe(error);
    expect(py.toJs(log)).toEqual(['enter', "RuntimeError('from JavaScript')"]);
  });

  test('lets an outer manager swallow a Python exception by its type', () => {
    const log = py.eval('[]');
    const body = () => py.with(logged(log), () => py.eval('fail()'));
    expect(py.with(py.eval('contextlib.suppress(ValueError)'), body)).toBeUndefined();
    expect(py.toJs(log)).toEqual(['enter', "ValueError('bad value')"]);
    expect(() => py.with(py.eval('contextlib.suppress(OSError)'), body)).toThrow(/bad value/);
  });

  test('shows the manager the traceback', () => {
    py.exec(`
      class Tracing(contextlib.suppress):
          def __exit__(self, kind, error, frames):
              self.names = [frame.name for frame in __import__('traceback').extract_tb(frames)]
              return True
    `);
    const manager = py.eval('Tracing()');
    py.with(manager, () => py.eval('fail')());
    expect(py.toJs(manager.names)).toEqual(['fail']);
  });

  test('exits only once a promise has settled', async () => {
    const log = py.eval('[]');
    await py.with(logged(log), () => py.callAsync(log.append, ['late']));
    expect(py.toJs(log)).toEqual(['enter', 'late', 'exit']);
  });

  test('refuses what is no context manager', () => {
    expect(() => py.with(Box(), () => 1)).toThrow(/'Box' object is not a context manager/);
  });
});

describe('callAsync', () => {
  test('runs calls in order, on one other thread', async () => {
    const log = py.eval('[]');
    const note = py.eval('lambda log, *, i: log.append(i) or threading.get_ident()');
    const order = [...Array(50).keys()];
    const threads = await Promise.all(
      order.map((i) => py.callAsync(note, [log, py.kwargs({ i })])),
    );
    expect(py.toJs(log)).toEqual(order);
    expect(new Set(threads).size).toBe(1);
    expect(threads[0]).not.toBe(py.eval('threading.get_ident()'));
  });

  test('leaves the event loop free, and holds its arguments', async () => {
    const [event, box] = [py.eval('threading.Event()'), Box('kept')];
    const waiting = py.callAsync(event.wait);
    const queued = py.callAsync(box.get);
    py.release(box);
    setTimeout(() => event.set());
    expect([await waiting, await queued]).toEqual([true, 'kept']);
  });

  test('keeps thread-local state of its own', async () => {
    const local = py.eval('threading.local()');
    local.name = 'caller';
    const swap = py.eval('lambda o: [getattr(o, "name", None), setattr(o, "name", "own")][0]');
    expect([await py.callAsync(swap, [local]), await py.callAsync(swap, [local])]).toEqual([
      null,
      'own',
    ]);
    expect(local.name).toBe('caller');
  });

  test('rejects, and never throws', async () => {
    await expect(py.callAsync(py.eval('fail'))).rejects.toMatchObject({ pythonType: 'ValueError' });
    await expectRejection(
      py.callAsync(() => 1),
      'ERR_ARGUMENT',
    );
    await expectRejection(py.callAsync(Box, [Symbol()]), 'ERR_ARGUMENT');
    await expectRejection(py.callAsync(Box, 1), 'ERR_ARGUMENT');
  });
});

test('the dispose method releases its receiver, whichever proxy it was read from', () => {
  const [kept, released] = [py.eval('[1]'), py.eval('[2]')];
  kept[Symbol.dispose].call(released);
  expect(kept.length).toBe(1);
  expectError(() => released.length, 'ERR_CLOSED', /released/);
});
