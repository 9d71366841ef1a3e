/**
 * Arrays of the `ndarray` package. Strides carry over, so nothing needs to be contiguous.
 *
 * ```ts
 * ops.addseq(toNdarray(view.sliced('::2')), 1);
 * ```
 *
 * @module
 */

import type { DTypeNameOfArray, TypedArray, TypedArrayOf } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import ndarray from 'ndarray';
import {
  type AdapterOptions,
  copyOf,
  type NameOf,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { viewOf, viewOfNumbers } from './common/incoming.js';
import { HALF, NUMBERS, nameAmong, stridedArray, withHalves } from './common/outgoing.js';

export type { AdapterOptions };

/** `ndarray` does its index arithmetic in signed 32 bits, and wraps silently. */
const LIMITS = { framework: 'ndarray', maxLength: 2 ** 31 - 1 };

const NAMES = ['bool', ...NUMBERS, ...HALF];

/** The ndarray that holds the dtype named `D`. */
export type NdArrayOf<D extends string> = ndarray.NdArray<
  (D extends (typeof NUMBERS)[number] | 'bool' ? TypedArrayOf<D> : TypedArray) extends infer A
    ? A extends BigInt64Array
      ? BigInt64Array<ArrayBuffer>
      : A extends BigUint64Array
        ? BigUint64Array<ArrayBuffer>
        : Extract<A, ndarray.TypedArray>
    : never
>;

/**
 * Views an ndarray, whose layout is checked against its data. A plain array is copied to float64.
 *
 * @throws `ERR_BOUNDS` if its shape and strides leave its data.
 * @example
 * ```ts
 * import ndarray from 'ndarray';
 *
 * console.log(fromNdarray(ndarray(Int8Array.of(1, 2), [1, 2]).transpose(1, 0)).toArray()); // [ [ 1 ], [ 2 ] ]
 * ```
 */
export function fromNdarray<
  A extends ndarray.Data<unknown> | ndarray.Data<number> | ndarray.Data<bigint>,
>(
  array: Pick<ndarray.NdArray, 'shape' | 'stride' | 'offset'> & { data: A },
  options?: AdapterOptions,
): StridedMemoryView<A extends number[] ? 'float64' : DTypeNameOfArray<A>> {
  const copy = copyOf(options);
  if (!Array.isArray(array?.stride) || !Array.isArray(array.shape)) {
    throw wrongKind('fromNdarray', 'an ndarray', array);
  }
  const { data, shape, stride: strides, offset } = array;
  const shaping = { shape, strides, offset };
  return ArrayBuffer.isView(data)
    ? viewOf(data, shaping, copy)
    : viewOfNumbers(data, shaping, copy);
}

/**
 * An ndarray over the same memory, with the same strides. Booleans come as uint8.
 *
 * @throws `ERR_DTYPE` for a dtype that has no typed array.
 * @example
 * ```ts
 * console.log(toNdarray(StridedMemoryView.fromArray([1, 2]).sliced('::-1')).get(0)); // 2
 * ```
 */
export function toNdarray<S extends TensorLike>(
  source: S,
  options?: AdapterOptions,
): NdArrayOf<NameOf<S>> {
  return viewing(source, options, (view, copy) => {
    const name = nameAmong(view, 'ndarray', NAMES);
    const { data, shape, strides, offset } = stridedArray(view, name, copy, LIMITS);
    const typed = withHalves(data, name) as ndarray.TypedArray;
    return ndarray(typed, shape, strides, offset) as NdArrayOf<NameOf<S>>;
  });
}
