/**
 * Vectors of Apache Arrow. Each level of lists is one more axis.
 *
 * ```ts
 * const table = new Table({ embedding: toArrow(embeddings) });
 * using again = fromArrow(table.getChild('embedding'));
 * ```
 *
 * @module
 */

import { StridedError } from '@strided/layout';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import * as arrow from 'apache-arrow';
import { packBits } from './arrow/bits.js';
import { type Chunk, chunkOf } from './arrow/chunk.js';
import {
  type AdapterOptions,
  closing,
  flagOf,
  listed,
  mustCopy,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { viewOf } from './common/incoming.js';
import { denseArray, nameAmong } from './common/outgoing.js';

export type { AdapterOptions };

const TYPES = {
  bool: arrow.Bool,
  int8: arrow.Int8,
  int16: arrow.Int16,
  int32: arrow.Int32,
  int64: arrow.Int64,
  uint8: arrow.Uint8,
  uint16: arrow.Uint16,
  uint32: arrow.Uint32,
  uint64: arrow.Uint64,
  float16: arrow.Float16,
  float32: arrow.Float32,
  float64: arrow.Float64,
};

const NAMES = Object.keys(TYPES) as (keyof typeof TYPES)[];

function concatenated(chunks: Chunk[]): StridedMemoryView {
  const [{ dtype, shape }] = chunks;
  const row = shape.slice(1);
  const odd = chunks.find((chunk) => chunk.shape.slice(1).join() !== row.join());
  if (odd !== undefined) {
    const message = `the lists are ragged, with rows of shape ${listed(row)} in one chunk and ${listed(odd.shape.slice(1))} in another; pad them to one length`;
    throw new StridedError('ERR_LAYOUT', message);
  }
  const rows = chunks.reduce((sum, chunk) => sum + chunk.shape[0], 0);
  return closing(StridedMemoryView.empty([rows, ...row], dtype), (whole) => {
    let start = 0;
    for (const chunk of chunks) {
      const part = whole.sliced(`${start}:${start + chunk.shape[0]}`);
      closing(viewOf(chunk.values, { dtype, shape: chunk.shape }), (view) => part.copyFrom(view));
      start += chunk.shape[0];
    }
    return whole.retain();
  });
}

/**
 * Views a vector of numbers, or of lists that all have one length. Times come as their integers.
 * Booleans are unpacked, and several chunks joined, in a copy. Nulls are refused.
 */
export function fromArrow(
  vector: arrow.Vector | arrow.Data,
  options?: AdapterOptions,
): StridedMemoryView {
  const copy = flagOf(options, 'copy');
  // Another copy of Arrow has classes of its own, so `instanceof` would not do.
  if (typeof vector?.type?.typeId !== 'number') {
    throw wrongKind('fromArrow', 'a Vector, such as table.getChild(name)', vector);
  }
  const all = 'data' in vector ? vector.data : [vector];
  const filled = all.filter((data) => data.length > 0);
  if (filled.length > 1) mustCopy(copy, 'ERR_LAYOUT', `the vector is in ${filled.length} chunks`);
  const chunks = (filled.length > 0 ? filled : [all[0]]).map((data) => chunkOf(data, copy));
  if (chunks.length > 1) return concatenated(chunks);
  const [{ values, dtype, shape }] = chunks;
  return viewOf(values, { dtype, shape }, copy && dtype !== 'bool');
}

/**
 * A vector over the same memory, if that is C-contiguous. Each axis after the first becomes a
 * `FixedSizeList`, an array with no axes becomes one row, and booleans are packed in a copy.
 */
export function toArrow(source: TensorLike, options?: AdapterOptions): arrow.Vector {
  return viewing(source, options, (view, copy) => {
    const name = nameAmong(view, 'Arrow', NAMES);
    const { shape, size } = view;
    const isPacked = name === 'bool' && size > 0;
    if (isPacked) mustCopy(copy, 'ERR_DTYPE', 'Arrow packs booleans into bits');
    const values = isPacked
      ? packBits(view.toTypedArray() as Uint8Array)
      : denseArray(view, name, copy);
    let data: arrow.Data = new arrow.Data(new TYPES[name](), 0, size, 0, {
      [arrow.BufferType.DATA]: values as Uint8Array,
    });
    for (let axis = shape.length - 1; axis > 0; axis--) {
      const type = new arrow.FixedSizeList(shape[axis], new arrow.Field('item', data.type, true));
      const length = shape.slice(0, axis).reduce((product, extent) => product * extent);
      data = arrow.makeData({ type, length, child: data });
    }
    return new arrow.Vector([data]);
  });
}
