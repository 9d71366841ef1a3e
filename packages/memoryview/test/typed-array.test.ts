import { StridedMemoryView as View } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { memories } from './support.js';

const { Float16Array } = globalThis as never;

test.each<[string, unknown, unknown]>([
  ['>i2', [1, -2], Int16Array.of(1, -2)],
  ['>u4', [1, 2], Uint32Array.of(1, 2)],
  ['>i8', [1, -2], BigInt64Array.of(1n, -2n)],
  ['>f8', [1.5, NaN], Float64Array.of(1.5, NaN)],
  ['>c8', [{ re: 1, im: 2 }], Float32Array.of(1, 2)],
  ['>m8[s]', [1, -2], BigInt64Array.of(1n, -2n)],
])('%s comes in native order, and so is never aliased', (dtype, values, expected) => {
  const view = View.fromArray(values as never, dtype);
  expect(view.toTypedArray()).toStrictEqual(expected);
  expect(view.toTypedArray({ dtype, copy: true })).toStrictEqual(expected);
  expectError(() => view.toTypedArray({ copy: false }), 'ERR_DTYPE', 'must be converted');
  expectError(() => view.borrow(() => {}), 'ERR_DTYPE');
});

test('dates are aliased as their counts', () => {
  const view = View.fromArray([1, 2], '<M8[D]');
  view.toTypedArray()[0] = 7n;
  expect(view.borrow((counts) => counts.slice())).toStrictEqual(BigInt64Array.of(7n, 2n));
});

test.each<[string, unknown, string]>([
  ['float16', [1.5, -2], "toTypedArray({ dtype: 'float32' })"],
  ['>f2', [1.5, -2], "toTypedArray({ dtype: 'float32' })"],
  ['complex32', [{ re: 1.5, im: -2 }], "toTypedArray({ dtype: 'complex64' })"],
  ['float16_x2', [[1.5, -2]], 'toArray()'],
])(
  '%s comes as a Float16Array where there is one, and is else refused',
  (dtype, values, remedy) => {
    const view = View.fromArray(values as never, dtype);
    if (Float16Array) expect(view.toTypedArray()).toStrictEqual(Float16Array.of(1.5, -2));
    else expectError(() => view.toTypedArray(), 'ERR_DTYPE', remedy);
  },
);

test('float16 is lent as a Float16Array or not at all', () => {
  const view = View.zeros([2], 'float16');
  const lend = () => view.borrow((array) => array.fill(1.5).length);
  if (Float16Array) expect([lend(), view.toArray()]).toEqual([2, [1.5, 1.5]]);
  else expectError(lend, 'ERR_DTYPE', "view({ dtype: 'uint16' })");
});

test.each([
  ['bfloat16', /'float32'.*view\(\{ dtype: 'uint16' \}\)/],
  ['float8_e4m3fn', /'float32'.*view\(\{ dtype: 'uint8' \}\)/],
  ['bcomplex32', /'complex64'.*'uint16'/],
  ['bfloat16_x2', /toArray\(\).*'uint16'/],
  ['int4_x2', /toArray\(\).*'uint8'/],
  ['float4_e2m1fn_x2', /toArray\(\).*'uint8'/],
])(
  '%s is never shown as its bits, and the error says how to get values or bits',
  (dtype, remedies) => {
    for (const view of [View.zeros([2], dtype), View.zeros([0], dtype)]) {
      for (const copy of [undefined, true, false])
        expectError(() => view.toTypedArray({ copy }), 'ERR_DTYPE', remedies);
      expectError(() => view.borrow(() => {}), 'ERR_DTYPE', remedies);
    }
    expectError(() => View.zeros([2], 'int8').toTypedArray({ dtype }), 'ERR_DTYPE');
  },
);

test.each(['float16', '>f2', 'bfloat16', 'float8_e5m2'])('%s casts to float32', (dtype) => {
  const view = View.fromArray([1.5, -2], dtype);
  expect(view.toTypedArray({ dtype: 'float32' })).toStrictEqual(Float32Array.of(1.5, -2));
});

describe.each(memories)('in %s', (_, counting) => {
  test('a dtype casts any layout into a copy', () => {
    const view = counting(2, 3).permuted([1, 0]);
    expect(view.toTypedArray({ dtype: 'uint8' })).toStrictEqual(Uint8Array.of(0, 3, 1, 4, 2, 5));
    expect(view.sliced(1, 1).toTypedArray({ dtype: 'int64' })).toStrictEqual(BigInt64Array.of(4n));
    expect(view.sliced(':0').toTypedArray({ dtype: 'int16' })).toStrictEqual(new Int16Array());
    expectError(() => counting(2).toTypedArray({ dtype: 'int8', copy: false }), 'ERR_DTYPE');
  });

  test("the view's own dtype still aliases", () => {
    const view = counting(2);
    view.toTypedArray({ dtype: 'float32' })[0] = 7;
    expect(view.toArray()).toEqual([7, 1]);
  });
});
