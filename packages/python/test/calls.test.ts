// Synchronous calls pass through one array of numbers, and keep names and functions between calls.
import { describe, expect, test } from 'vitest';
import { LENGTH } from '../src/generated/python-slot.js';
import { collect, python } from './setup.mjs';

const py = python();

py.exec(`
  import types, weakref

  def echo(*args):
      return args

  class Names:
      def __getattr__(self, name):
          return name

  class Watched:
      alive = weakref.WeakSet()
      def __init__(self):
          self.alive.add(self)

  class Calls:
      def __init__(self, function):
          self.function = function
      def __del__(self):
          self.function()
`);
const [echo, Watched, Calls] = ['echo', 'Watched', 'Calls'].map((name) => py.eval(name));

describe('arguments', () => {
  test.each([
    ['numbers', (at) => at - 0.5],
    ['strings', (at) => `text ${at}`],
    ['lists', (at) => [at, [null, at % 2 === 0]]],
  ])('arrive whole, from fewer %s than the array holds to more', (_, make) => {
    for (let count = 0; count < LENGTH; count++) {
      const args = Array.from({ length: count }, (_, at) => make(at));
      expect(py.toJs(echo(...args))).toEqual(args);
    }
  });

  test('survive a call that a getter makes while they are read', () => {
    const nested = {
      get inner() {
        return py.toJs(echo(8, 9));
      },
    };
    expect(py.toJs(echo(1, nested, 2))).toEqual([1, { inner: [8, 9] }, 2]);
  });
});

test('a result survives a call that is made as an argument is dropped', () => {
  const calls = [];
  const make = py.eval('lambda function: [Calls(function) and 7]');
  expect(py.toJs(make(() => calls.push(py.toJs(echo('inner')))))).toEqual([7]);
  Calls(() => calls.push(py.toJs(echo('disposed'))))[Symbol.dispose]();
  expect(calls).toEqual([['inner'], ['disposed']]);
});

test('each of many names reaches Python as itself, and none is kept for ever', () => {
  using names = py.eval('Names()');
  const blocks = py.import('sys').getallocatedblocks;
  const odd = ['é𠮷', '_', 'x'.repeat(300)];
  const before = blocks();
  const wrong = [];
  for (const name of [...odd, ...Array.from({ length: 20_000 }, (_, at) => `name${at}`), ...odd])
    for (const found of [names[name], names[name]]) if (found !== name) wrong.push([name, found]);
  expect(wrong).toEqual([]);
  expect(blocks() - before).toBeLessThan(5000);
});

describe("a module's function", () => {
  const module = () => {
    const made = py.eval('types.ModuleType("made")');
    made.answer = py.eval('lambda: 1');
    return made;
  };

  test('can be read again after it was disposed, and other proxies of it still work', () => {
    const made = module();
    const [first, second] = [made.answer, made.answer];
    first[Symbol.dispose]();
    expect(() => first()).toThrow(expect.objectContaining({ code: 'ERR_CLOSED' }));
    expect([second(), made.answer()]).toEqual([1, 1]);
  });

  test('is the one that the module has now, and an earlier proxy keeps its own', () => {
    const made = module();
    const earlier = made.answer;
    made.answer = py.eval('lambda: 2');
    expect([made.answer(), earlier()]).toEqual([2, 1]);
    made[Symbol.dispose]();
    expect(earlier()).toBe(1);
  });
});

test('results that are dropped are collected, the last one too', async () => {
  for (let count = 0; count < 3; count++) Watched();
  expect(py.eval('len(Watched.alive)')).toBeGreaterThan(0);
  await collect(py);
  expect(py.eval('len(Watched.alive)')).toBe(0);
});
