/**
 * Arrays of `@stdlib/ndarray`. Strides carry over, so nothing needs to be contiguous.
 *
 * ```ts
 * using view = fromStdlib(zeros([2, 3]));
 * ```
 *
 * @module
 */

import bufferTypeOf from '@stdlib/ndarray/base/buffer-ctors/lib/index.js';
import type Constructor from '@stdlib/ndarray/ctor/docs/types/index.js';
import ndarray from '@stdlib/ndarray/ctor/lib/index.js';
import type { TypedArray } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import { type AdapterOptions, type Copy, copyOf, viewing, wrongKind } from './common/arguments.js';
import { rebased, unshared } from './common/buffers.js';
import { isWindow, viewOf, viewOfNumbers } from './common/incoming.js';
import { HALF, NUMBERS, nameAmong, stridedArray, withHalves } from './common/outgoing.js';

export type { AdapterOptions };

/** The `ndarray` interface of `@stdlib/types`. */
export type StdlibArray = ReturnType<typeof Constructor>;

/** The dtypes for which stdlib has array classes of its own. */
const WRAPPED = ['bool', 'complex64', 'complex128'] as const;

const NAMES = [...WRAPPED, ...NUMBERS.filter((name) => !name.endsWith('int64')), ...HALF];

/**
 * Views an ndarray, read-only if that is. A `generic` array of numbers is copied to float64.
 *
 * @throws `ERR_ARGUMENT` for a value that is no ndarray of stdlib's.
 * @example
 * ```ts
 * console.log(fromStdlib(toStdlib(Float64Array.of(1, 2))).toArray()); // [ 1, 2 ]
 * ```
 */
export function fromStdlib(array: StdlibArray, options?: AdapterOptions): StridedMemoryView {
  const copy = copyOf(options);
  if (!Array.isArray(array?.strides) || !Array.isArray(array.shape) || !array.flags) {
    throw wrongKind('fromStdlib', 'a stdlib ndarray', array);
  }
  const { data, shape, offset, flags } = array;
  // An array with no axes still has one stride.
  const shaping = { shape, strides: array.strides.slice(0, shape.length), offset };
  if (!isWindow(data)) return viewOfNumbers(data, shaping, copy);
  const name = String(array.dtype);
  const dtype = name === 'generic' ? undefined : name.replace(/^(binary|uint8c)$/, 'uint8');
  return viewOf(data, { ...shaping, dtype, readonly: flags.READONLY === true }, copy);
}

function wrapped(data: TypedArray, name: string, itemsize: number, copy: Copy): ArrayLike<unknown> {
  if (!WRAPPED.some((entry) => entry === name)) return withHalves(data, name);
  // These classes take neither a shared buffer, nor an offset of half a complex number.
  const { buffer, byteOffset, byteLength } =
    data.byteOffset % itemsize === 0 ? unshared(data, copy) : rebased(data, copy);
  return new (bufferTypeOf(name))(buffer, byteOffset, byteLength / itemsize);
}

/**
 * An ndarray over the same memory, with the same strides. It is read-only if that memory is.
 *
 * @throws `ERR_DTYPE` for a dtype that stdlib lacks, such as `int64`.
 * @example
 * ```ts
 * console.log(toStdlib(StridedMemoryView.zeros([2, 3], 'float32')).shape); // [ 2, 3 ]
 * ```
 */
export function toStdlib(source: TensorLike, options?: AdapterOptions): StdlibArray {
  return viewing(source, options, (view, copy) => {
    const name = nameAmong(view, 'stdlib', NAMES);
    const { data, shape, strides, offset } = stridedArray(view, name, copy, {
      framework: 'stdlib',
    });
    const isColumnMajor = shape.length > 1 && Math.abs(strides[0]) < Math.abs(strides.at(-1) ?? 0);
    return ndarray(
      name as Parameters<typeof Constructor>[0],
      wrapped(data, name, view.itemsize, copy),
      shape,
      shape.length === 0 ? [0] : strides,
      offset,
      isColumnMajor ? 'column-major' : 'row-major',
      { readonly: view.readonly && copy === false },
    );
  });
}
