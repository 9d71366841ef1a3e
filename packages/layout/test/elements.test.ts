import { dtype } from '@strided/layout';
import { descrOf, dtypeFromInterface, readElement, writeElement } from '@strided/layout/internal';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dice } from './differential/chains.mjs';
import { NUMBER_TYPESTRS, recordSpec } from './support/arbitraries.js';
import { expectRefusal, viewOf } from './support/helpers.js';
import { askNumPy, hexOf } from './support/numpy.js';

/** The form in which the oracle reports values. */
function plain(value) {
  if (typeof value === 'number') return Number.isNaN(value) ? 'NaN' : hexOf(Float64Array.of(value));
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'boolean') return value;
  if (value instanceof Uint8Array) return hexOf(value);
  if (Array.isArray(value)) return value.map(plain);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, plain(item)]));
}

function written(spec, value) {
  const data = viewOf(Array(dtype(spec).itemsize).fill(0xee));
  writeElement(dtype(spec), data, 0, value);
  return hexOf(data);
}

test('numbers and records, packed or aligned, are laid out, read and written as in NumPy', async () => {
  const d = dice(5);
  const specs = [
    ...NUMBER_TYPESTRS.flatMap((typestr) => Array(8).fill(typestr)),
    ...fc.sample(recordSpec, { seed: 5, numRuns: 500 }),
  ];
  const cases = specs.map((spec) => {
    const align = d.oneIn(2);
    const type = dtype(spec, { align });
    // Each element sits at byte 1, so that none is aligned.
    const source = viewOf(d.list(type.itemsize + 1, () => (d.oneIn(8) ? 0 : d.between(0, 255))));
    const value = readElement(type, source, 1);
    const copy = viewOf(Array(type.itemsize + 1).fill(0));
    writeElement(type, copy, 1, value);
    return {
      type,
      value,
      questions: [source, copy].map((data) => ['element', spec, align, hexOf(data)]),
    };
  });
  const answers = await askNumPy(cases.flatMap(({ questions }) => questions));
  for (const [i, { type, value }] of cases.entries()) {
    const { itemsize, alignment, typestr } = type;
    const ours = { itemsize, alignment, typestr, descr: descrOf(type), value: plain(value) };
    const [read, reread] = answers.slice(2 * i, 2 * i + 2);
    expect([read, reread]).toEqual([ours, ours]);
    expect(dtypeFromInterface(read.typestr, read.descr).equals(type)).toBe(true);
  }
});

test.each([8, 16, 32, 64])('%i-bit integers take their whole range and nothing past it', (bits) => {
  const count = 2n ** BigInt(bits);
  const fit = bits === 64 ? BigInt : Number;
  const data = viewOf(Array(8).fill(0));
  for (const [name, min] of [
    [`int${bits}`, -count / 2n],
    [`uint${bits}`, 0n],
  ]) {
    const max = min + count - 1n;
    for (const value of [min, max].map(fit)) {
      writeElement(dtype(name), data, 0, value);
      expect(readElement(dtype(name), data, 0)).toBe(value);
    }
    for (const value of [min - 1n, max + 1n, count * count].map(fit)) {
      expectRefusal(() => written(name, value), 'ERR_OVERFLOW', `${value}`, `${min} to ${max}`);
    }
  }
});

test('a 64-bit integer takes a number only while it is exact', () => {
  expect(written('int64', -2)).toBe('feffffffffffffff');
  expectRefusal(() => written('int64', 2 ** 53), 'ERR_OVERFLOW', 'bigint');
});

test.each([
  ['int32', 1.5],
  ['uint8', Number.NaN],
  ['int16', Infinity],
  ['int32', 1n],
  ['int64', '1'],
  ['float32', 1n],
  ['float16', null],
  ['bool', 2],
  ['complex64', { re: 1 }],
  ['float32_x2', [1]],
  ['float4_e2m1fn_x2', [1, Number.NaN]],
  ['|V2', [1, 2]],
  ['|V2', new Uint8Array(3)],
  [[['a', 'int8']], { b: 1 }],
  [[['a', 'int8', [2]]], { a: 1 }],
])('%j refuses the value %o', (spec, value) => {
  expectRefusal(() => written(spec, value), 'ERR_ARGUMENT', 'takes');
});

test.each([
  ['complex32', { re: 1, im: -2 }, '003c00c0'],
  ['bcomplex32', { re: 1, im: -2 }, '803f00c0'],
  ['int16_x2', [1, -2], '0100feff'],
  ['bool_x2', [true, false], '0100'],
  [
    'complex32_x2',
    [
      { re: 1, im: 0 },
      { re: 0, im: 1 },
    ],
    '003c00000000003c',
  ],
  ['float4_e2m1fn_x2', [0.5, -6], 'f1'],
  ['float6_e2m3fn_x4', [0.125, 7.5, -0.125, 1], 'c11722'],
  ['int4_x2', [-8, 7], '78'],
  ['uint1_x8', [1, 0, 0, 0, 0, 0, 1, 1], 'c1'],
  ['|S3', Uint8Array.of(1, 2, 3), '010203'],
])('%s stores %j as %s, with the first lane lowest', (name, value, hex) => {
  expect(written(name, value)).toBe(hex);
  expect(readElement(dtype(name), viewOf(Buffer.from(hex, 'hex')), 0)).toEqual(value);
});

test('a complex number takes a real one, and a vector takes a typed array', () => {
  expect(written('complex64', 1)).toBe('0000803f00000000');
  expect(written('uint8_x2', Int32Array.of(1, 2))).toBe('0102');
});

test('padding is left as it was', () => {
  const padded = dtype(
    [
      ['a', 'int8'],
      ['b', 'int16'],
      ['c', 'int8'],
    ],
    { align: true },
  );
  expect(written(padded, { a: 1, b: 2, c: 3 })).toBe('01ee020003ee');
});

test('opaque bytes are copied both ways, so fields can swap through aliases', () => {
  const data = viewOf([1, 2, 3, 4]);
  const type = dtype([
    ['a', '|V2'],
    ['b', '|V2'],
  ]);
  const before = readElement(type, data, 0);
  const bytes = new Uint8Array(data.buffer);
  writeElement(type, data, 0, { a: bytes.subarray(2), b: bytes.subarray(0, 2) });
  expect([hexOf(data), hexOf(before.a)]).toEqual(['03040102', '0102']);
});

test('an element that leaves the window of its DataView is refused whole', () => {
  const bytes = new Uint8Array(8);
  const window = new DataView(bytes.buffer, 2, 4);
  expectRefusal(() => readElement(dtype('|V4'), window, 1), 'ERR_BOUNDS');
  expectRefusal(() => readElement(dtype('|V4'), window, -1), 'ERR_BOUNDS');
  expectRefusal(() => writeElement(dtype('int16_x2'), window, 2, [1, 1]), 'ERR_BOUNDS');
  expect(hexOf(bytes)).toBe('0000000000000000');
});

test('a field named __proto__ is an ordinary property', () => {
  const type = dtype([
    ['__proto__', [['x', 'int8']]],
    ['b', 'int8'],
  ]);
  const value = readElement(type, viewOf([1, 2]), 0);
  expect(JSON.stringify(value)).toBe('{"__proto__":{"x":1},"b":2}');
  expect(written(type, value)).toBe('0102');
});
