/**
 * Chunks of zarrita: what `zarr.get` returns and `zarr.set` takes.
 *
 * ```ts
 * using region = fromZarrita(await zarr.get(array, [zarr.slice(0, 10), null]));
 * await zarr.set(other, null, toZarrita(region.permuted([1, 0])));
 * ```
 *
 * @module
 */

import { StridedError } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import {
  type BigintDataType,
  type Bool,
  BoolArray,
  type Chunk,
  type DataType,
  type NumberDataType,
} from 'zarrita';
import {
  type AdapterOptions,
  copyOf,
  type NameOf,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { isWindow, viewOf } from './common/incoming.js';
import { HALF, NUMBERS, nameAmong, stridedArray, withHalves } from './common/outgoing.js';

export type { AdapterOptions };

/** The dtypes that zarrita and Strided both have, under the same names. */
export type ZarritaName = NumberDataType | BigintDataType | Bool;

/** The chunk that holds the dtype named `D`. */
export type ChunkOf<D extends string> = Chunk<D extends ZarritaName ? D : ZarritaName>;

const LIMITS = { framework: 'zarrita', lacksOffset: true };

const NAMES = ['bool', ...NUMBERS, ...HALF];

/**
 * Views a chunk that zarrita has read, in whatever order its elements lie.
 *
 * @throws `ERR_DTYPE` for a chunk of strings or objects.
 * @example
 * ```ts
 * console.log(fromZarrita({ data: Int8Array.of(1, 2), shape: [2, 1], stride: [1, 1] }).toArray()); // [ [ 1 ], [ 2 ] ]
 * ```
 */
export function fromZarrita<D extends DataType>(
  chunk: Chunk<D>,
  options?: AdapterOptions,
): StridedMemoryView<DataType extends D ? string : D> {
  const copy = copyOf(options);
  if (!Array.isArray(chunk?.stride) || !Array.isArray(chunk.shape)) {
    throw wrongKind('fromZarrita', 'a chunk, as zarr.get() gives for slices', chunk);
  }
  const { data, shape, stride: strides } = chunk;
  if (!isWindow(data) || 'chars' in data) {
    const message = 'a chunk of strings or objects has no strided form; read its data instead';
    throw new StridedError('ERR_DTYPE', message);
  }
  // What is left and is no typed array is a BoolArray, perhaps of another copy of zarrita.
  const dtype = ArrayBuffer.isView(data) ? undefined : 'bool';
  return viewOf(data, { dtype, shape, strides }, copy);
}

/**
 * A chunk for zarrita to write, over the same memory and with the same strides. If one is negative,
 * it is a copy.
 *
 * @throws `ERR_DTYPE` for a dtype that zarrita lacks.
 * @example
 * ```ts
 * console.log(toZarrita(StridedMemoryView.zeros([2, 3], 'int8')).stride); // [ 3, 1 ]
 * ```
 */
export function toZarrita<S extends TensorLike>(
  source: S,
  options?: AdapterOptions,
): ChunkOf<NameOf<S>> {
  return viewing(source, options, (view, copy) => {
    const name = nameAmong(view, 'zarrita', NAMES);
    const { data, shape, strides: stride } = stridedArray(view, name, copy, LIMITS);
    const typed =
      name === 'bool'
        ? new BoolArray(data.buffer as ArrayBuffer, data.byteOffset, data.length)
        : withHalves(data, name);
    return { data: typed, shape, stride } as ChunkOf<NameOf<S>>;
  });
}
