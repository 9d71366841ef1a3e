import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { matrix, RECORD, summary } from './support.js';

describe('fromArray', () => {
  test.each([
    [[[1, 2.5]], 'float64', [1, 2]],
    [[1n, 2n ** 62n], 'int64', [2]],
    [[[true], [false]], 'bool', [2, 1]],
    [[{ re: 1, im: 2 }], 'complex128', [1]],
    [7, 'float64', []],
    [[], 'float64', [0]],
    [[[], []], 'float64', [2, 0]],
  ])('reads %o as %s', (values, dtype, shape) => {
    expect(summary(View.fromArray(values))).toEqual([dtype, shape, values]);
  });

  test('takes typed arrays as rows, and any dtype', () => {
    expect(View.fromArray([Int8Array.of(1, 2), [3, 4]], 'float16').toArray()).toEqual([
      [1, 2],
      [3, 4],
    ]);
    expect(View.fromArray([-1, 2 ** 40, 3n], 'int64').toArray()).toEqual([-1n, 2n ** 40n, 3n]);
    expect(
      View.fromArray(
        [
          [1, 2],
          [3, 4],
        ],
        'int8_x2',
      ).shape,
    ).toEqual([2]);
  });

  test.each([[[[1, 2], [3]]], [[[1], 2]], [[1, [2]]], [[[1], [[2]]]], [[[], [1]]]])(
    'refuses the ragged %j',
    (values) => {
      expectError(() => View.fromArray(values), 'ERR_LAYOUT', /ragged.* at \[1/);
    },
  );

  test.each([
    [
      [
        [0, 1],
        [2, 256],
      ],
      'uint8',
      'ERR_OVERFLOW',
      /at \[1, 1\]: 256/,
    ],
    [[2 ** 31], 'int32', 'ERR_OVERFLOW', /int32/],
    [[2n ** 63n], 'int64', 'ERR_OVERFLOW', /int64/],
    [[1.5], 'int64', 'ERR_ARGUMENT', /whole/],
    [[1, null], undefined, 'ERR_ARGUMENT', /at \[1\].*null/],
    [['1'], 'float64', 'ERR_ARGUMENT', /number/],
    [new Array(2), 'int16', 'ERR_ARGUMENT', /undefined/],
  ])('refuses %o as %s', (values, dtype, code, message) => {
    expectError(() => View.fromArray(values, dtype), code, message);
  });

  test('refuses a list that holds itself, or that stands for too much, and is quick with empty ones', () => {
    const cycle = [];
    cycle.push(cycle);
    expectError(() => View.fromArray(cycle), 'ERR_LAYOUT', /64/);
    const repeated = (inner) => Array(1e5).fill(Array(1e5).fill(Array(1e5).fill(inner)));
    expect(() => View.fromArray(repeated(0))).toThrow(/cannot allocate/);
    expect(View.fromArray(repeated([]), 'int8').shape).toEqual([1e5, 1e5, 1e5, 0]);
  });
});

describe('equals', () => {
  test('goes by shape, dtype and values, in any layout', () => {
    const view = matrix();
    const same = [view.copy({ order: 'F' }), view.toArray()];
    const other = [
      view.reshaped([2, 3]),
      view.copy({ dtype: 'uint32' }),
      view.sliced('::-1'),
      [[0.5]],
      null,
    ];
    expect([...same, ...other].map((each) => view.equals(each))).toEqual([
      true,
      true,
      false,
      false,
      false,
      false,
      false,
    ]);
    expect(View.zeros([0, 2], 'int8').equals(View.zeros([0, 3], 'int8'))).toBe(false);
  });

  test('takes any NaN for another, -0 for 0, any true byte for another, and ignores padding', () => {
    const of = (bytes, dtype) => View.fromTypedArray(bytes, { dtype });
    expect(
      of(Uint32Array.of(0x7fc00000, 0), 'float32').equals(
        of(Uint32Array.of(0xffc00001, 2 ** 31), 'float32'),
      ),
    ).toBe(true);
    expect(of(Uint8Array.of(1), 'bool').equals(of(Uint8Array.of(2), 'bool'))).toBe(true);
    const record = (at) => of(new Uint8Array(16).fill(1, at, at + 1), RECORD);
    expect([record(8).equals(record(9)), record(8).equals(record(11))]).toEqual([true, false]);
  });

  test('finds one difference anywhere in a large array', () => {
    const [a, b] = [
      View.zeros([3, 700_001], 'int16'),
      View.zeros([3, 700_001], 'int16', { order: 'F' }),
    ];
    expect(a.equals(b)).toBe(true);
    for (const index of [
      [0, 0],
      [1, 524_288],
      [-1, -1],
    ]) {
      b.set(index, 1);
      expect(a.equals(b)).toBe(false);
      b.set(index, 0);
    }
  });
});

test('toEqual tells views apart by shape and values', () => {
  const makers = [7, 8, [7], [[7]], [7, 8], [[7, 8]], [[7], [8]], [NaN, 7], [], [[]], [[], []]].map(
    (values) => () => View.fromArray(values),
  );
  makers.push(
    () => View.zeros([0, 2], 'float64'),
    () => View.zeros([0, 3], 'float64'),
  );
  for (const a of makers) {
    for (const b of makers) (a === b ? expect(a()) : expect(a()).not).toEqual(b());
  }
});

test.each(['toEqual', 'toStrictEqual'])(
  '%s tells views apart by dtype, and not by layout',
  (matcher) => {
    for (const values of [
      1,
      [1],
      [
        [1, 2],
        [3, 4],
      ],
      [],
    ]) {
      const of = (dtype) => View.fromArray(values, dtype);
      expect(of('uint8')).not[matcher](of('float32'));
      expect(of('<M8[s]')).not[matcher](of('<M8[D]'));
      expect(of('<M8[s]'))[matcher](of('<M8[s]').copy({ order: 'F' }));
    }
    const records = (dtype) => View.zeros([1], [['a', dtype]]);
    expect(records('int8'))[matcher](records('int8'));
    expect(records('int8')).not[matcher](records('uint8'));
  },
);

test('expect gives the view itself, or says what differs', () => {
  const view = matrix();
  expect([view.expect('int32'), view.expect('<i4', [null, 2])].every((each) => each === view)).toBe(
    true,
  );
  expectError(() => view.expect('float32'), 'ERR_DTYPE', /expected float32, got int32/);
  for (const shape of [[3], [null, 3], [3, 2, null]])
    expectError(() => view.expect('int32', shape), 'ERR_LAYOUT', /got \[3, 2\]/);
  for (const shape of [3, [-1, 2], ['3', 2]])
    expectError(() => view.expect('int32', shape), 'ERR_ARGUMENT');
});

test('iteration gives borrowed rows, then elements, and needs an axis', () => {
  const view = matrix();
  expect([...view].map((row) => [row.isOwner, ...row])).toEqual([
    [false, 0, 1],
    [false, 2, 3],
    [false, 4, 5],
  ]);
  expect(() => [...view.sliced(0, 0)]).toThrow(TypeError);
});
