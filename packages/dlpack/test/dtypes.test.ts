import { importDLPack, toCapsule } from '@strided/dlpack';
import { StridedMemoryView } from '@strided/memoryview';
import { describe, expect, test } from 'vitest';
import { expectError } from '../../../test/support/errors.js';
import { c, withoutLeaks } from './support.js';

withoutLeaks();

const FLOAT8 = 'e3m4 e4m3 e4m3b11fnuz e4m3fn e4m3fnuz e5m2 e5m2fnuz e8m0fnu'.split(' ');
const family = (name, code, widths) => widths.map((bits) => [`${name}${bits}`, code, bits, 1]);

test.each([
  ...family('int', 0, [8, 16, 32, 64]),
  ...family('uint', 1, [8, 16, 32, 64]),
  ...family('float', 2, [16, 32, 64]),
  ...family('handle', 3, [64]),
  ...family('bfloat', 4, [16]),
  ...family('complex', 5, [32, 64, 128]),
  ['bool', 6, 8, 1],
  ...FLOAT8.map((name, at) => [`float8_${name}`, 7 + at, 8, 1]),
  ['float6_e2m3fn_x4', 15, 6, 4],
  ['float6_e3m2fn_x4', 16, 6, 4],
  ['float4_e2m1fn_x2', 17, 4, 2],
  ...family('bcomplex', 18, [32]),
  ['float32_x3', 2, 32, 3],
  ['int4_x2', 0, 4, 2],
  ['uint8_x65535', 1, 8, 65535],
])('%s is (%d, %d, %d) in both directions', (name, code, bits, lanes) => {
  const [dtype, itemsize] = [[code, bits, lanes], (bits * lanes) / 8];
  const values = Uint8Array.from({ length: 3 * itemsize }, (_, index) => index % 251);
  using view = StridedMemoryView.from(
    c.produce({ values, dtype, shape: [2], strides: [2] }).capsule,
  );
  expect([view.dtype.name, view.layout.stridesInBytes]).toEqual([name, [2 * itemsize]]);
  expect(c.inspect(toCapsule(view))).toMatchObject({ dtype, strides: [2], data: view.ptr });

  using made = StridedMemoryView.empty([2], name).copyFrom(view);
  expect(c.inspect(made.__dlpack__()).dtype).toEqual(dtype);
  const second = c.read(made.sliced(1).ptr, Buffer.alloc(itemsize));
  expect(second.equals(values.subarray(2 * itemsize))).toBe(true);
});

test.each([
  ['float4 that is packed singly', [17, 4, 1], 0],
  ['float4 that is padded', [17, 4, 2], 4],
  ['float4 of the wrong width', [17, 8, 1], 0],
  ['float6 of the wrong width', [15, 8, 1], 0],
  ['a 128-bit float', [2, 128, 1], 0],
  ['a 24-bit integer', [0, 24, 1], 0],
  ['a 16-bit bool', [6, 16, 1], 0],
  ['no bits', [1, 0, 1], 0],
  ['no lanes', [1, 8, 0], 0],
  ['the first unknown code', [19, 8, 1], 0],
])('%s is refused', (_, dtype, flags) => {
  const { capsule } = c.produce({ size: 64, shape: [2], dtype, flags });
  expectError(() => importDLPack(capsule), 'ERR_DTYPE', `code ${dtype[0]}, bits ${dtype[1]}`);
});

describe('what DLPack cannot carry goes by the array interface', () => {
  test('big-endian floats keep their values', () => {
    using source = StridedMemoryView.zeros([2], '>f4').fill(1.5);
    const producer = {
      __dlpack__: (options) => source.__dlpack__(options),
      __dlpack_device__: () => [1, 0],
      __array_interface__: source.__array_interface__,
    };
    using view = StridedMemoryView.from(producer);
    expect([view.ptr, view.toArray()]).toEqual([source.ptr, [1.5, 1.5]]);
    expect([...c.read(view.ptr, new Uint8Array(4))]).toEqual([0x3f, 0xc0, 0, 0]);
  });

  test('bfloat16 is never labelled float16 there', () => {
    using view = StridedMemoryView.zeros([2], 'bfloat16');
    expect(view.__array_interface__.typestr).toBe('<V2');
  });

  test.each(['fromArrayInterface', 'fromCudaArrayInterface'])(
    '%s takes an empty array at 0',
    (from) => {
      using view = StridedMemoryView[from]({
        shape: [0, 3],
        typestr: '<f4',
        data: [0n, false],
        version: 3,
      });
      expect([view.shape, view.ptr, view.toArray()]).toEqual([[0, 3], 0n, []]);
    },
  );
});
