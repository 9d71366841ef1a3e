import type { Tensor as TransformersTensor } from '@huggingface/transformers';
import { toArrow } from '@strided/adapters/arrow';
import { fromNdarray, toNdarray } from '@strided/adapters/ndarray';
import { fromOrt, toOrt } from '@strided/adapters/onnxruntime';
import { fromSharp, toSharp } from '@strided/adapters/sharp';
import { fromStdlib, toStdlib } from '@strided/adapters/stdlib';
import { fromTfjs, toTfjs } from '@strided/adapters/tfjs';
import { toTransformers } from '@strided/adapters/transformers';
import { fromVideoFrame } from '@strided/adapters/videoframe';
import { fromZarrita, toZarrita } from '@strided/adapters/zarrita';
import { StridedMemoryView } from '@strided/memoryview';
import type { Tensor as TfjsTensor } from '@tensorflow/tfjs-core';
import type { Vector } from 'apache-arrow';
import ndarray from 'ndarray';
import type { Tensor, TypedTensor } from 'onnxruntime-node';
import type { Sharp } from 'sharp';
import { expectTypeOf, test } from 'vitest';
import type { Chunk } from 'zarrita';

const floats = StridedMemoryView.empty([2], 'float32');

test("results have the frameworks' own types", () => {
  expectTypeOf(toOrt(floats)).toEqualTypeOf<TypedTensor<'float32'>>();
  expectTypeOf(toOrt(new BigInt64Array(1))).toEqualTypeOf<TypedTensor<'int64'>>();
  expectTypeOf(toOrt(floats as StridedMemoryView)).toExtend<Tensor>();
  expectTypeOf(toTransformers(floats)).toEqualTypeOf<TransformersTensor>();
  expectTypeOf(toTfjs(floats)).toEqualTypeOf<TfjsTensor>();
  expectTypeOf(toSharp).returns.toEqualTypeOf<Sharp>();
  expectTypeOf(toArrow(floats)).toEqualTypeOf<Vector>();
  expectTypeOf(toNdarray(floats).data).toEqualTypeOf<Float32Array>();
  expectTypeOf(toStdlib(floats).offset).toEqualTypeOf<number>();
  expectTypeOf(toZarrita(floats)).toEqualTypeOf<Chunk<'float32'>>();
});

test('a view has the dtype that the framework knows', () => {
  expectTypeOf(fromOrt(toOrt(floats)).toTypedArray()).toEqualTypeOf<Float32Array>();
  expectTypeOf(fromOrt({} as Tensor)).toEqualTypeOf<StridedMemoryView>();
  expectTypeOf(fromNdarray(ndarray(new BigInt64Array(1))).get(0)).toEqualTypeOf<bigint>();
  expectTypeOf(fromNdarray(ndarray([1])).toTypedArray()).toEqualTypeOf<Float64Array>();
  expectTypeOf(fromZarrita({} as Chunk<'bool'>).get(0)).toEqualTypeOf<boolean>();
  expectTypeOf(fromSharp(toSharp(floats))).resolves.toExtend<StridedMemoryView>();
  expectTypeOf(fromVideoFrame).returns.resolves.toEqualTypeOf<StridedMemoryView<'uint8'>>();
});

test("one framework's array is not another's", () => {
  // @ts-expect-error An ONNX Runtime tensor is no tf.Tensor.
  fromTfjs(toOrt(floats));
  // @ts-expect-error stdlib's ndarray is not that of the ndarray package.
  fromStdlib(toNdarray(floats));
});
