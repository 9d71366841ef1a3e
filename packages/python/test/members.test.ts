import { describe, expect, test } from 'vitest';
import { caught, python } from './setup.mjs';

const py = python();
const np = py.import('numpy');

py.exec(`
  import collections, dataclasses, types, typing

  @dataclasses.dataclass
  class Point:
      x: int
      tags: list
      scale: typing.ClassVar[int] = 2

  class Attributes(dict):
      __getattr__ = dict.__getitem__
`);

describe('an integer key', () => {
  test('is a subscript, to read, write, test and delete', () => {
    const list = py.eval('[1, 2, 3]');
    list[-1] = 'last';
    delete list[0];
    expect([list[0], list[-1], 1 in list, 2 in list]).toEqual([2, 'last', true, false]);
    const table = np.zeros([2, 2]);
    table[1][-2] = 5;
    expect(py.toJs(table)).toEqual([
      [0, 0],
      [5, 0],
    ]);
  });

  test('that is missing reads as undefined, and cannot be written past the end', () => {
    const list = py.eval('[1]');
    expect([list[1], list[-2], py.eval('{}')[0], np[0]]).toEqual(Array(4).fill(undefined));
    expect(caught(() => (list[1] = 0)).pythonType).toBe('IndexError');
    expect(caught(() => (py.tuple(1)[0] = 0)).pythonType).toBe('TypeError');
  });

  test('is exact at any size', () => {
    const dict = py.eval('{2**64 + 1: "big", 1: "one"}');
    expect([dict[2n ** 64n + 1n], dict[2n ** 64n]]).toEqual(['big', undefined]);
  });

  test('still finds an attribute of that name', () => {
    const plain = py.eval('types.SimpleNamespace()');
    plain[0] = 'attribute';
    expect([plain[0], py.eval('Attributes({"0": "text"})')[0]]).toEqual(['attribute', 'text']);
  });

  test('is tested without adding it to a defaultdict', () => {
    const dict = py.eval('collections.defaultdict(list)');
    expect([0 in dict, dict.length]).toEqual([false, 0]);
  });
});

test('length is len(), unless the object has such an attribute or no length', () => {
  const sources = ['[1, 2]', 'Attributes(a=1)', 'Attributes(length=9)', 'object()'];
  expect(sources.map((source) => py.eval(source).length)).toEqual([2, 1, 9, undefined]);
  expect([np.zeros([3, 2]).length, np.zeros([]).length]).toEqual([3, undefined]);
  expect(Array.prototype.map.call(py.tuple(1, 2), (x) => 2 * x)).toEqual([2, 4]);
});

test("bool is Python's", () => {
  const values = [py.eval('[]'), np.False_, np.True_, py.eval('[0]'), {}, '', null];
  expect(values.map((value) => py.bool(value))).toEqual([
    false,
    false,
    true,
    true,
    false,
    false,
    false,
  ]);
  expect(caught(() => py.bool(np.zeros(2))).pythonType).toBe('ValueError');
});

describe('toJs', () => {
  test.each([
    ['types.MappingProxyType({"a": [1]})', { a: [1] }],
    ['collections.ChainMap({"a": 1}, {"a": 2, "b": 3})', { a: 1, b: 3 }],
    ['collections.UserDict({1: 2})', new Map([[1, 2]])],
    ['[Point(1, [Point(2, [])])]', [{ x: 1, tags: [{ x: 2, tags: [] }] }]],
  ])('takes %s', (source, expected) => {
    expect(py.toJs(py.eval(source))).toEqual(expected);
  });

  test('leaves a dataclass itself a proxy', () => {
    expect(py.toJs(py.eval('Point')).__name__).toBe('Point');
  });

  test("takes NumPy's scalars, also those that are otherwise proxies", () => {
    const scalars = [
      np.float32(1.5),
      np.int8(-3),
      np.True_,
      np.uint64(2n ** 63n),
      np.longdouble(0.5),
      np.clongdouble(1),
    ];
    expect(scalars.map((scalar) => py.toJs(scalar))).toEqual([
      1.5,
      -3,
      true,
      2n ** 63n,
      0.5,
      { re: 1, im: 0 },
    ]);
  });
});

describe('JSON.stringify', () => {
  test('writes what toJs gives', () => {
    const value = { point: py.eval('Point(1, ["a"])'), array: np.eye(2), scalar: np.int64(3) };
    expect(JSON.stringify(value)).toBe(
      '{"point":{"x":1,"tags":["a"]},"array":[[1,0],[0,1]],"scalar":3}',
    );
  });

  test('loses no set, other key, large integer or bytes', () => {
    expect(JSON.stringify(py.eval('{1: {2}, None: 2**64, "b": b"ab"}'))).toBe(
      '{"1":[2],"null":"18446744073709551616","b":[97,98]}',
    );
  });

  test("heeds an object's own toJSON", () => {
    const own = py.eval('types.SimpleNamespace(toJSON=lambda key: key)');
    expect(JSON.stringify({ own })).toBe('{"own":"own"}');
  });
});
