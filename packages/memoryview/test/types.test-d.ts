import { type Complex, dtype, type TypedArray } from '@strided/layout';
import { argsViewableAsStridedMemory, StridedMemoryView, type Viewable } from '@strided/memoryview';
import { expectTypeOf, test } from 'vitest';

const floats = StridedMemoryView.fromTypedArray(new Float32Array(4));

test('a typed array gives its type to the view, and gets it back', () => {
  expectTypeOf(floats.toTypedArray()).toEqualTypeOf<Float32Array>();
  expectTypeOf(floats.sliced('::2').permuted([0]).copy().get(0)).toEqualTypeOf<number>();
  expectTypeOf(StridedMemoryView.from(Buffer.alloc(1))).toEqualTypeOf<StridedMemoryView<'uint8'>>();
  expectTypeOf(StridedMemoryView.from(floats)).toEqualTypeOf<StridedMemoryView<'float32'>>();
  expectTypeOf(StridedMemoryView.fromShared(floats.share())).toEqualTypeOf<typeof floats>();
  floats.borrow((array) => expectTypeOf(array).toEqualTypeOf<Float32Array>());
});

test('a dtype option decides the type', () => {
  expectTypeOf(StridedMemoryView.empty([1], 'int64').get(0)).toEqualTypeOf<bigint>();
  expectTypeOf(StridedMemoryView.zeros([1], dtype('bool')).get(0)).toEqualTypeOf<boolean>();
  expectTypeOf(floats.view({ dtype: 'complex64' }).get(0)).toEqualTypeOf<Complex>();
  expectTypeOf(floats.toTypedArray({ dtype: 'uint16' })).toEqualTypeOf<Uint16Array>();
  const shaped = StridedMemoryView.fromTypedArray(new ArrayBuffer(8), { dtype: 'uint64' });
  expectTypeOf(shaped.toTypedArray()).toEqualTypeOf<BigUint64Array>();
});

test('a view of an unknown producer has every type', () => {
  expectTypeOf(
    StridedMemoryView.from(floats.__dlpack__()).toTypedArray(),
  ).toEqualTypeOf<TypedArray>();
  expectTypeOf(floats).toExtend<StridedMemoryView>();
});

test('writes take only fitting values', () => {
  StridedMemoryView.empty([1], 'int64').fill(0);
  // @ts-expect-error a float32 is no bigint
  floats.set([0], 1n);
});

test('a wrapped function takes tensors where it gets viewables', () => {
  const scaled = argsViewableAsStridedMemory(
    [0],
    (array: Viewable, by: number) => array.view().size * by,
  );
  expectTypeOf(scaled(new Uint8Array(1), 2)).toEqualTypeOf<number>();
});

test('after expect, toArray has as many axes as the shape', () => {
  const any: StridedMemoryView = floats;
  const matrix = any.expect('float32', [null, 384]);
  expectTypeOf(matrix.toArray()).toEqualTypeOf<number[][]>();
  expectTypeOf(matrix.shape[1]).toEqualTypeOf<number>();
  expectTypeOf(matrix.toTypedArray()).toEqualTypeOf<Float32Array>();
  expectTypeOf(matrix).toExtend<StridedMemoryView<'float32'>>();
  expectTypeOf(any.expect('int64', [2]).toArray()).toEqualTypeOf<bigint[]>();
  expectTypeOf(any.expect('bool', []).toArray()).toEqualTypeOf<boolean>();
  expectTypeOf(any.expect('bool', [1, 1, 1]).toArray()).toEqualTypeOf<boolean[][][]>();
  expectTypeOf(any.expect('int8', any.shape)).toEqualTypeOf<StridedMemoryView<'int8'>>();
});
