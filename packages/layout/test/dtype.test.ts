import { inspect } from 'node:util';
import { runInNewContext } from 'node:vm';
import { DType, dtype } from '@strided/layout';
import {
  descrOf,
  dlpackTypeOf,
  dtypeFromDLPack,
  dtypeFromInterface,
  dtypeOfTypedArray,
  nativeOrderOf,
  typedArrayTypeOf,
} from '@strided/layout/internal';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyTypestr } from './support/arbitraries.js';
import { expectRefusal, unlessRefused } from './support/helpers.js';
import { askNumPy } from './support/numpy.js';

const PAIR = [
  ['a', 'int8'],
  ['b', '>f4', [2]],
];

test.each([
  ['bool', '|b1', [6, 8, 1], Uint8Array],
  ['int8', '|i1', [0, 8, 1], Int8Array],
  ['int16', '<i2', [0, 16, 1], Int16Array],
  ['int32', '<i4', [0, 32, 1], Int32Array],
  ['int64', '<i8', [0, 64, 1], BigInt64Array],
  ['uint8', '|u1', [1, 8, 1], Uint8Array],
  ['uint16', '<u2', [1, 16, 1], Uint16Array],
  ['uint32', '<u4', [1, 32, 1], Uint32Array],
  ['uint64', '<u8', [1, 64, 1], BigUint64Array],
  ['float16', '<f2', [2, 16, 1], Uint16Array],
  ['float32', '<f4', [2, 32, 1], Float32Array],
  ['float64', '<f8', [2, 64, 1], Float64Array],
  ['handle64', '<V8', [3, 64, 1], BigUint64Array],
  ['bfloat16', '<V2', [4, 16, 1], Uint16Array],
  ['complex32', '<V4', [5, 32, 1], Uint16Array],
  ['complex64', '<c8', [5, 64, 1], Float32Array],
  ['complex128', '<c16', [5, 128, 1], Float64Array],
  ...['e3m4', 'e4m3', 'e4m3b11fnuz', 'e4m3fn', 'e4m3fnuz', 'e5m2', 'e5m2fnuz', 'e8m0fnu'].map(
    (suffix, i) => [`float8_${suffix}`, '|V1', [7 + i, 8, 1], Uint8Array],
  ),
  ['float6_e2m3fn_x4', '|V3', [15, 6, 4], Uint8Array],
  ['float6_e3m2fn_x8', '|V6', [16, 6, 8], Uint8Array],
  ['float4_e2m1fn_x2', '|V1', [17, 4, 2], Uint8Array],
  ['bcomplex32', '<V4', [18, 32, 1], Uint16Array],
  ['int4_x2', '|V1', [0, 4, 2], Uint8Array],
  ['float32_x3', '|V12', [2, 32, 3], Float32Array],
  ['int8_x65535', '|V65535', [0, 8, 65535], Int8Array],
])('%s is %s to NumPy and %j to DLPack', (name, typestr, [code, bits, lanes], array) => {
  const type = dtype(name);
  expect(type).toMatchObject({ name, typestr, lanes, itemsize: (bits * lanes) / 8, fields: null });
  expect(dlpackTypeOf(type)).toEqual({ code, bits, lanes });
  expect(dtypeFromDLPack(code, bits, lanes)).toBe(type);
  expect(typedArrayTypeOf(type)).toBe(array);
  expect(dtypeFromInterface(typestr) === type).toBe(!typestr.includes('V'));
});

test('a DLPack type that is unknown or not whole bytes is refused', () => {
  // The last would share a cache key with float32.
  dtypeFromDLPack(2, 32, 1);
  const types = [
    [19, 8, 1],
    [2, 8, 1],
    [2, 32, 0],
    [6, 1, 8],
    [17, 8, 1],
    [17, 4, 1],
    [15, 6, 2],
    [2, 32, 65537],
  ];
  for (const type of types) expectRefusal(() => dtypeFromDLPack(...type), 'ERR_DTYPE');
});

test('a byte-swapped dtype is never taken for a native one', () => {
  const swapped = dtype('>f4');
  expect([swapped.name, swapped.kind, swapped.isByteSwapped]).toEqual(['>f4', 'float', true]);
  expect([swapped.equals(dtype('float32')), dlpackTypeOf(swapped)]).toEqual([false, null]);
  expect(nativeOrderOf(swapped)).toBe(dtype('float32'));
  expect(nativeOrderOf(dtype('int16'))).toBe(dtype('int16'));
  expect(dtype('>i1')).toBe(dtype('int8'));
  const arrays = ['>i2', '>f4', '>f8', '>c8'].map((spec) => typedArrayTypeOf(dtype(spec)));
  expect(arrays).toEqual([Int16Array, Float32Array, Float64Array, Float32Array]);
});

describe('the array interface', () => {
  test('every accepted typestr has the size and spelling that NumPy gives it', async () => {
    const named = [
      '<U3',
      '>U1',
      '|S7',
      '<M8[ns]',
      '>m8[25D]',
      '<M8',
      '<M8[1s]',
      'f4',
      '=i8',
      '|f8',
    ];
    const texts = [...new Set([...named, ...fc.sample(anyTypestr, { seed: 3, numRuns: 8000 })])];
    // These depend on the platform's long double, or come from ml_dtypes.
    const special = /f1$|f12|f16|c24|c32|c4$/;
    const ours = texts.map((text) => [text, unlessRefused(() => dtype(text))]);
    const accepted = ours.filter(([text, type]) => type?.itemsize < 2 ** 31 && !special.test(text));
    expect(accepted.map(([text]) => text)).toEqual(expect.arrayContaining(named));
    expect(accepted.length).toBeGreaterThan(200);
    expect(
      accepted.map(([, t]) => ({ typestr: t.typestr, itemsize: t.itemsize, descr: descrOf(t) })),
    ).toEqual(await askNumPy(accepted.map(([text]) => ['typestr', text])));
  });

  test('what ml_dtypes exports is raw bytes unless it can only mean one type', async () => {
    const names = ['bfloat16', 'float8_e5m2', 'float8_e4m3fn', 'float4_e2m1fn', 'complex32'];
    const answers = await askNumPy(names.map((name) => ['typestr', name]));
    const read = answers.map(({ typestr, descr }) => dtypeFromInterface(typestr, descr).name);
    expect(read).toEqual(['|V2', '|V1', '|V1', '|V1', 'complex32']);
  });

  test('strings, times and long doubles keep their typestr, and have no DLPack type', () => {
    for (const [typestr, itemsize, kind, array] of [
      ['<U3', 12, 'text', Uint8Array],
      ['>M8[D]', 8, 'date', BigInt64Array],
      ['<m8[s]', 8, 'duration', BigInt64Array],
      ['<f16', 16, 'opaque', Uint8Array],
      ['<c32', 32, 'opaque', Uint8Array],
    ]) {
      const type = dtypeFromInterface(typestr);
      expect(type).toMatchObject({ kind, typestr, itemsize });
      expect([dlpackTypeOf(type), typedArrayTypeOf(type)]).toEqual([null, array]);
      expect([dtype(typestr), dtype(`|V${itemsize}`)].map((t) => type.equals(t))).toEqual([
        true,
        false,
      ]);
    }
  });

  test('titles, metadata and unnamed fields are read as NumPy writes them', () => {
    const descr = [
      [
        ['Title', 'x'],
        ['<i2', { unit: 'm' }],
      ],
      ['', '|V2'],
      ['', '<f4'],
    ];
    expect(`${dtypeFromInterface('|V8', descr)}`).toBe(
      '{ x: int16 @0, f2: float32 @4; itemsize 8 }',
    );
    expect(
      dtypeFromInterface('>c8', [
        ['re', '>f4'],
        ['im', '>f4'],
      ]),
    ).toBe(dtype('>c8'));
  });

  test('a field may be a sub-array of sub-arrays, or have no bytes', () => {
    const descr = [
      ['a', ['<i4', [2]], [3]],
      ['s', '|S0'],
      ['none', []],
    ];
    const record = dtypeFromInterface('|V24', descr);
    expect(`${record}`).toBe('{ a: int32[3, 2] @0, s: |S0 @24, none: |V0 @24; itemsize 24 }');
    expect(dtype(record.toJSON()).equals(record)).toBe(true);
  });

  test('objects, bit fields, names and a descr of another size are refused', () => {
    for (const typestr of ['|O', '|O8', '|t4', '|V0', '<i3', 'float32', 'f4', 4]) {
      expectRefusal(() => dtypeFromInterface(typestr), 'ERR_DTYPE', `${typestr}`);
    }
    expectRefusal(() => dtypeFromInterface('|V8', [['a', '<i4']]), 'ERR_DTYPE', '4 bytes', 'has 8');
    expectRefusal(() => dtypeFromInterface('|V8', '<f8'), 'ERR_DTYPE', "'<f8'");
  });
});

describe('records', () => {
  test('explicit offsets may be out of order, and descr sorts and pads them', () => {
    const fields = [
      { name: 'late', dtype: 'int16', offset: 6 },
      { name: 'early', dtype: 'uint8', offset: 1 },
    ];
    expect(descrOf(dtype({ fields, itemsize: 10 }))).toEqual([
      ['', '|V1'],
      ['early', '|u1'],
      ['', '|V4'],
      ['late', '<i2'],
      ['', '|V2'],
    ]);
  });

  test('equality compares names, types, shapes, offsets and size', () => {
    const pair = dtype(PAIR);
    expect(pair.equals(dtype(PAIR))).toBe(true);
    const others = [
      dtype(PAIR, { align: true }),
      dtype({ fields: pair.fields, itemsize: 10 }),
      dtype(PAIR.with(0, ['z', 'int8'])),
      dtype(PAIR.with(0, ['a', 'uint8'])),
      dtype(PAIR.with(1, ['b', '>f4', [1, 2]])),
      dtype('|V9'),
      PAIR,
    ];
    expect(others.filter((other) => pair.equals(other))).toEqual([]);
  });

  test('a dtype is frozen all the way down, and only dtype() makes one', () => {
    const pair = dtype(PAIR);
    expect([pair, pair.fields, pair.fields[1], pair.fields[1].shape].every(Object.isFrozen)).toBe(
      true,
    );
    expect(dtype(pair)).toBe(pair);
    expectRefusal(() => new DType('float32'), 'ERR_ARGUMENT', 'dtype(');
  });

  test('a dtype prints on one line', () => {
    expect(inspect(dtype('<f4'))).toBe('dtype(float32)');
    expect(inspect(dtype(PAIR))).toBe('dtype({ a: int8 @0, b: >f4[2] @1; itemsize 9 })');
  });
});

test('a typed array is known by what it is, in any realm, not by what it claims', () => {
  const liar = Object.defineProperty(new Int16Array(1), Symbol.toStringTag, {
    value: 'Float64Array',
  });
  const arrays = [
    liar,
    runInNewContext('new Float32Array(1)'),
    Buffer.alloc(1),
    new Uint8ClampedArray(1),
    new BigUint64Array(1),
  ];
  expect(arrays.map((array) => dtypeOfTypedArray(array).name)).toEqual([
    'int16',
    'float32',
    'uint8',
    'uint8',
    'uint64',
  ]);
  const fakes = [
    { [Symbol.toStringTag]: 'Uint8Array' },
    Object.create(Uint8Array.prototype),
    new DataView(new ArrayBuffer(1)),
    null,
    1,
  ];
  expect(fakes.filter(dtypeOfTypedArray)).toEqual([]);
});
