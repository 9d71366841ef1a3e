import { inspect } from 'node:util';
import { StridedMemoryView } from '@strided/memoryview';
import { expect, test } from 'vitest';
import { counting, record } from './support.js';

const { from, zeros } = StridedMemoryView;
const valuesOf = (view) => inspect(view).split('\n').slice(1).join('\n');

test('a small view prints its shape, dtype, place and every value', () => {
  expect(inspect(counting(2, 6))).toBe(`StridedMemoryView(shape [2, 6], float32, cpu)
[[ 0,  1,  2,  3,  4,  5],
 [ 6,  7,  8,  9, 10, 11]]`);
});

test('a large view prints its corners', () => {
  expect(valuesOf(counting(2, 100))).toBe(`[[  0,   1,   2, ...,  97,  98,  99],
 [100, 101, 102, ..., 197, 198, 199]]`);
});

test.each([
  [from(Float32Array.of(0.1, Number.NaN)), '[0.1, NaN]'],
  [zeros([], 'int64').fill(-3n), '-3'],
  [zeros([1], 'complex64').fill({ re: 1, im: -0.5 }), '[1-0.5j]'],
  [zeros([1], record).fill({ a: 1, b: 2 }), '[(1, 2)]'],
  [zeros([1], '|V2'), '[0x0000]'],
  [zeros([3, 0], 'bool'), '[]'],
])('%s prints as %s', (view, text) => {
  expect(valuesOf(view)).toBe(text);
});

test('a huge view of many axes prints briefly', () => {
  const text = inspect(from(Uint8Array.of(1)).broadcastTo(Array(52).fill(2)));
  expect(text).toContain('readonly');
  expect(text.length).toBeLessThan(12_000);
});

test('a closed or detached view prints without throwing', () => {
  const closed = zeros([2], 'int8');
  closed.close();
  expect(inspect(closed)).toBe('StridedMemoryView(shape [2], int8, closed)');
  const array = new Uint8Array(2);
  const detached = from(array);
  structuredClone(array, { transfer: [array.buffer] });
  expect(inspect(detached)).toContain('detached');
});
