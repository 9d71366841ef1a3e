import { StridedMemoryView as View } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { matrix, RECORD, summary } from './support.js';

const SPECIAL = [NaN, Infinity, -Infinity, -0, 1.5];

test('what JSON has no number for is written as a string', () => {
  expect(JSON.stringify(View.fromArray([[2n ** 62n + 1n]]))).toBe(
    '{"dtype":"int64","shape":[1,1],"data":[["4611686018427387905"]]}',
  );
  expect(View.fromArray(SPECIAL).toJSON().data).toEqual([
    'NaN',
    'Infinity',
    '-Infinity',
    '-0',
    1.5,
  ]);
});

const mixed = [
  ['x', 'float16', [5]],
  ['name', '<U8'],
  ['when', '<M8[s]'],
  ['z', 'complex64'],
];

test.each<[string, unknown, unknown]>([
  ...['float64', 'float32', '>f4', 'float16', 'bfloat16', 'float8_e5m2'].map(
    (dtype): [string, unknown, unknown] => [dtype, [SPECIAL, SPECIAL], dtype],
  ),
  ['NaN with no axes', NaN, 'float32'],
  ['uint64', 2n ** 64n - 1n, 'uint64'],
  ['bool', [true], 'bool'],
  ['complex128', SPECIAL.map((re) => ({ re, im: -re })), 'complex128'],
  ['complex32', [{ re: NaN, im: -0 }], 'complex32'],
  ['a vector', [SPECIAL], 'float32_x5'],
  ['a vector of int64', [[1n, -(2n ** 63n)]], 'int64_x2'],
  ['text that reads as numbers', ['NaN', '12', '-0', ''], '<U3'],
  ['text of eight bytes', ['12'], '<U2'],
  ['bytes', [Uint8Array.of(1, 255)], '|S2'],
  ['dates', [-(2n ** 63n), 1n], '>M8[ns]'],
  ['a padded record', [{ id: -1n, tag: Uint8Array.of(1, 2) }], RECORD],
  ['a mixed record', [{ x: SPECIAL, name: 'Infinity', when: 5n, z: { re: NaN, im: 1 } }], mixed],
])('%s survives JSON', (_, values, spec) => {
  const view = View.fromArray(values as never, spec as never);
  const json = JSON.parse(JSON.stringify(view));
  for (const again of [View.fromArray(json.data, json.dtype), View.fromJSON(json)]) {
    expect(again.dtype.equals(view.dtype)).toBe(true);
    expect(again.toArray()).toEqual(values);
  }
});

test('fromJSON keeps a shape that lists cannot show', () => {
  const views = [[0, 3], [2, 0, 4], [0]].flatMap((shape) =>
    ['float32', 'int8_x2', '|V3'].map((dtype) => View.zeros(shape, dtype)),
  );
  for (const view of [...views, matrix().permuted([1, 0])])
    expect(summary(View.fromJSON(JSON.parse(JSON.stringify(view))))).toEqual(summary(view));
});

test('fromJSON refuses what toJSON would not give', () => {
  const json = matrix().toJSON();
  expectError(() => View.fromJSON({ ...json, shape: [2, 3] }), 'ERR_LAYOUT', /\[3, 2\].*\[2, 3\]/);
  expectError(() => View.fromJSON({ ...json, shape: [0] }), 'ERR_LAYOUT');
  expectError(() => View.fromJSON(JSON.stringify(json) as never), 'ERR_ARGUMENT');
});

test("'NaN' is a number among numbers, and fits no integer", () => {
  expect(View.fromArray(['NaN', 1, '-Infinity']).toArray()).toEqual([NaN, 1, -Infinity]);
  expectError(() => View.fromArray(['NaN'], 'int32'), 'ERR_ARGUMENT');
});
