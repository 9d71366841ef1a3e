import {
  type Complex,
  type DType,
  type DTypeNameOfArray,
  dtype,
  type ElementValue,
  StridedLayout,
  slice,
  type TypedArray,
  type TypedArrayOf,
  type ValueOf,
} from '@strided/layout';
import { expectTypeOf, test } from 'vitest';

test('a dtype carries its name when the spec shows it', () => {
  expectTypeOf(dtype('float32').name).toEqualTypeOf<'float32'>();
  expectTypeOf(dtype(dtype('int64')).name).toEqualTypeOf<'int64'>();
  expectTypeOf(dtype('float4_e2m1fn_x2').name).toEqualTypeOf<'float4_e2m1fn_x2'>();
  expectTypeOf(dtype('>f4').name).toEqualTypeOf<string>();
  expectTypeOf(dtype([['a', 'int32', [3]]]).name).toEqualTypeOf<string>();
  expectTypeOf(dtype('bool')).toExtend<DType>();
  // @ts-expect-error A size is not a dtype.
  dtype(4);
});

test('a name gives the typed array', () => {
  expectTypeOf<TypedArrayOf<'float32'>>().toEqualTypeOf<Float32Array>();
  expectTypeOf<TypedArrayOf<'bfloat16' | 'float8_e5m2' | 'int4_x2'>>().toBeNever();
  expectTypeOf<TypedArrayOf<'float16' | 'complex32'>[number]>().toBeNumber();
  expectTypeOf<TypedArrayOf<'float16'>>().not.toExtend<Uint16Array>();
  expectTypeOf<TypedArrayOf<'bool'>>().toEqualTypeOf<Uint8Array>();
  expectTypeOf<TypedArrayOf<'complex128'>>().toEqualTypeOf<Float64Array>();
  expectTypeOf<TypedArrayOf<'int16_x4'>>().toEqualTypeOf<Int16Array>();
  expectTypeOf<TypedArrayOf<string>>().toEqualTypeOf<TypedArray>();
});

test('a name gives the value of an element', () => {
  expectTypeOf<ValueOf<'int64'>>().toEqualTypeOf<bigint>();
  expectTypeOf<ValueOf<'float16'>>().toEqualTypeOf<number>();
  expectTypeOf<ValueOf<'bool'>>().toEqualTypeOf<boolean>();
  expectTypeOf<ValueOf<'complex64'>>().toEqualTypeOf<Complex>();
  expectTypeOf<ValueOf<'float4_e2m1fn_x2'>>().toEqualTypeOf<number[]>();
  expectTypeOf<ValueOf<string>>().toEqualTypeOf<ElementValue>();
});

test('an array gives the name', () => {
  expectTypeOf<DTypeNameOfArray<Float32Array>>().toEqualTypeOf<'float32'>();
  expectTypeOf<DTypeNameOfArray<BigUint64Array>>().toEqualTypeOf<'uint64'>();
  type Bytes = Buffer | Uint8ClampedArray | ArrayBuffer | SharedArrayBuffer | DataView;
  expectTypeOf<DTypeNameOfArray<Bytes>>().toEqualTypeOf<'uint8'>();
});

test('a layout is read-only', () => {
  const layout = StridedLayout.dense([2, 3], 4).sliced(0, slice(1), null, '...');
  expectTypeOf(layout.shape).toEqualTypeOf<readonly number[]>();
  // @ts-expect-error There is no setter.
  layout.itemsize = 8;
  // @ts-expect-error 'K' needs a layout to follow.
  StridedLayout.dense([2], 4, 'K');
});
