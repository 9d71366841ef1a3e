import { runInNewContext } from 'node:vm';
import { memoryStats } from '@strided/buffer';
import { slice } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { settledStats } from '../../../test/support/memory.mjs';
import { python } from './setup.mjs';

const py = python();
const repr = (value) => py.eval('repr(value)', { value });

describe('going into Python', () => {
  test.each([
    [null, 'None'],
    [undefined, 'None'],
    [true, 'True'],
    [3, '3'],
    [-(2 ** 60), '-1152921504606846976'],
    [2 ** 63, '9.223372036854776e+18'],
    [-0, '-0.0'],
    [1.5, '1.5'],
    [Number.NaN, 'nan'],
    [-(10n ** 30n), `-1${'0'.repeat(30)}`],
    ['a\0é😀', "'a\\x00é😀'"],
    [[1, ['x']], "[1, ['x']]"],
    [{ a: { b: 1 } }, "{'a': {'b': 1}}"],
    [runInNewContext('({ a: [1] })'), "{'a': [1]}"],
    [new Map([[1, 2]]), '{1: 2}'],
    [new Set([1]), '{1}'],
    [slice(1, null, -2), 'slice(1, None, -2)'],
    [py.float(1), '1.0'],
  ])('%o becomes %s', (value, expected) => expect(repr(value)).toBe(expected));

  test('py.tuple makes a tuple of any length', () => {
    expect([py.tuple(), py.tuple([1]), py.tuple(1, 2)].map(repr)).toEqual([
      '()',
      '([1],)',
      '(1, 2)',
    ]);
  });

  test('symbols, class instances and cycles are refused', () => {
    const cycle = [];
    cycle.push(cycle);
    expectError(() => repr([Symbol('s')]), 'ERR_ARGUMENT', /Symbol/);
    expectError(() => repr(new WeakMap()), 'ERR_ARGUMENT', /a WeakMap/);
    expectError(() => repr(cycle), 'ERR_ARGUMENT', /holds itself/);
    expectError(() => py.eval('max')(py.kwargs({}), 1), 'ERR_ARGUMENT', /last/);
  });

  test('a call that fails at any stage lets go of the views already passed', () => {
    const before = settledStats();
    const view = StridedMemoryView.zeros([4], 'int32');
    const pack = py.eval('lambda *items: None');
    const doomed = py.eval('object()');
    const disposing = {
      get late() {
        return py.release(doomed);
      },
    };
    expectError(() => pack(view, [view, new WeakMap()]), 'ERR_ARGUMENT', /a WeakMap/);
    expect(() => pack(view, new Set([[]]), view)).toThrow(/unhashable/);
    expect(() => pack(view, doomed, disposing, view)).toThrow(/released/);
    view.close();
    expect(memoryStats()).toEqual(before);
  });
});

describe('coming out of Python', () => {
  test.each([
    ['None', null],
    ['False', false],
    ['2**53 - 1', 2 ** 53 - 1],
    ['2**53', 2n ** 53n],
    ['-2**63', -(2n ** 63n)],
    ['-2**64 - 1', -(2n ** 64n) - 1n],
    ['-2**53', -(2n ** 53n)],
    ['-1', -1],
    ['-0.0', -0],
    ['float("nan")', Number.NaN],
    ['__import__("enum").IntEnum("Colour", "red").red', 1],
    ['float("-inf")', Number.NEGATIVE_INFINITY],
    ['"é"', 'é'],
    ['__import__("numpy").float64(0.5)', 0.5],
  ])('%s is a JavaScript value', (source, expected) => {
    expect(py.eval(source)).toBe(expected);
    expect(py.eval(`__import__("types").SimpleNamespace(value=${source})`).value).toBe(expected);
  });

  test.each([
    ['(1, [2, (3,)])', [1, [2, [3]]]],
    ['{"a": {1: None}}', { a: new Map([[1, null]]) }],
    ['frozenset([1])', new Set([1])],
    ['[b"ab", b"", bytearray(1)]', [Uint8Array.of(97, 98), Uint8Array.of(), Uint8Array.of(0)]],
    ['1 - 2j', { re: 1, im: -2 }],
    ['range(2)', [0, 1]],
    ['__import__("numpy").eye(1, 2)', [[1, 0]]],
    ['__import__("numpy").int8(3)', 3],
  ])('toJs copies %s', (source, expected) => expect(py.toJs(py.eval(source))).toEqual(expected));

  test('toJs leaves what it cannot convert as a proxy', () => {
    const [module] = py.toJs(py.eval('[__import__("math")]'));
    expect(module.pi).toBe(Math.PI);
  });

  test('a key named __proto__ stays a key', () => {
    expect(Object.keys(py.toJs(py.eval('{"__proto__": {"x": 1}}')))).toEqual(['__proto__']);
  });

  test('toJs refuses a list that holds itself', () => {
    const cycle = py.eval('[]');
    cycle.append(cycle);
    expectError(() => py.toJs(cycle), 'ERR_PYTHON', /holds itself/);
  });
});

test('JSON values and big integers survive the round trip', () => {
  const identity = py.eval('lambda value: value');
  const big = fc.bigInt({ min: 2n ** 53n, max: 2n ** 300n });
  const values = fc.oneof(
    fc.string({ unit: 'binary' }),
    big,
    big.map((n) => -n),
    fc.jsonValue(),
  );
  const widen = (_key, value) => (typeof value === 'bigint' ? Number(value) : value);
  fc.assert(
    fc.property(values, (value) => {
      const back = py.toJs(identity(value));
      if (typeof value === 'bigint') expect(back).toBe(value);
      else expect(JSON.stringify(back, widen)).toBe(JSON.stringify(value));
    }),
    { seed: 4, numRuns: 500 },
  );
});
