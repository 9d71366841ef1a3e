/**
 * Vectors and tables of Apache Arrow. Each level of lists is one more axis.
 *
 * ```ts
 * const table = new Table({ embedding: toArrow(embeddings) });
 * using again = fromArrow(table.getChild('embedding'));
 * ```
 *
 * @module
 */

import { type DTypeLike, type DTypeOption, dtype as dtypeOf, StridedError } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import * as arrow from 'apache-arrow';
import { packBits } from './arrow/bits.js';
import type { Chunk } from './arrow/chunk.js';
import { chunksOf, joined, sideBySide } from './arrow/columns.js';
import {
  type AdapterOptions,
  type Copy,
  describe,
  flagOf,
  mustCopy,
  optionsOf,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { guarded, viewOf, viewOfCopy } from './common/incoming.js';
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

/** The options of {@link fromArrow}. */
export interface FromArrowOptions<S extends DTypeLike = DTypeLike> extends AdapterOptions {
  /** Of a table: which columns, in what order. All by default. */
  columns?: readonly string[];
  /** Casts the values. Columns of several dtypes are by default `int64` if all are integers, and else `float64`. */
  dtype?: DTypeOption<S>;
  /** The value to put in the place of nulls, which are otherwise refused. */
  nulls?: number | bigint | boolean;
}

function columnOf(
  table: arrow.Table | arrow.RecordBatch,
  column: string | number,
  allowsNulls: boolean,
): Chunk[] {
  const names = table.schema.fields.map(({ name }) => name);
  const at = typeof column === 'number' ? column : names.indexOf(column);
  const label = `column ${describe(names[at] ?? column)}`;
  if (at === -1)
    throw new StridedError(
      'ERR_ARGUMENT',
      `the table has no ${label}, only ${names.map(describe).join(', ')}`,
    );
  try {
    const chunks = chunksOf(table.getChildAt(at) as arrow.Vector, undefined, allowsNulls);
    if (chunks[0].shape.length === 1) return chunks;
    throw new StridedError('ERR_LAYOUT', 'it holds lists; take it alone, with getChild(name)');
  } catch (cause) {
    throw cause instanceof StridedError
      ? new StridedError(cause.code, `${label}: ${cause.message}`)
      : cause;
  }
}

function fromTable(
  table: arrow.Table | arrow.RecordBatch,
  copy: Copy,
  { columns, dtype, nulls }: FromArrowOptions,
): StridedMemoryView {
  if (
    columns !== undefined &&
    !(Array.isArray(columns) && columns.every((name) => typeof name === 'string'))
  ) {
    throw wrongKind('the option columns', 'a list of names', columns);
  }
  mustCopy(copy, 'ERR_LAYOUT', "a table's columns lie apart");
  const chosen = columns ?? [...table.schema.fields.keys()];
  const chunks = chosen.map((column) => columnOf(table, column, nulls !== undefined));
  return sideBySide(table.numRows, chunks, dtype, nulls);
}

/**
 * Views a vector of numbers, or of lists that all have one length. Times come as their integers.
 * Booleans are unpacked, nulls replaced and several chunks joined, in a copy. A table is copied to
 * `[rows, columns]`.
 *
 * @throws `ERR_DTYPE` for strings, or for nulls without the option `nulls`; `ERR_LAYOUT` for lists
 * of unequal lengths.
 * @example
 * ```ts
 * import { makeVector } from 'apache-arrow';
 *
 * console.log(fromArrow(makeVector(Int32Array.of(1, 2))).toArray()); // [ 1, 2 ]
 * ```
 */
export function fromArrow<const S extends DTypeLike = DTypeLike>(
  source: arrow.Vector | arrow.Data | arrow.Table | arrow.RecordBatch,
  options?: FromArrowOptions<S>,
): StridedMemoryView {
  const given = optionsOf(options, { copy: true, columns: true, dtype: true, nulls: true });
  const copy = flagOf(given, 'copy');
  const { columns, dtype, nulls } = given;
  // Another copy of Arrow has classes of its own, so `instanceof` would not do.
  if (Array.isArray((source as arrow.Table)?.schema?.fields)) {
    return fromTable(source as arrow.Table, copy, { columns, dtype, nulls });
  }
  const vector = source as arrow.Vector | arrow.Data;
  if (typeof vector?.type?.typeId !== 'number')
    throw wrongKind('fromArrow', 'a Table or a Vector', vector);
  if (columns !== undefined) throw wrongKind('the option columns', 'a Table', vector);
  const chunks = chunksOf(vector, copy, nulls !== undefined);
  const [{ values, dtype: own, shape }] = chunks;
  const isCast = dtype !== undefined && dtypeOf(dtype).name !== own;
  if (chunks.length > 1) mustCopy(copy, 'ERR_LAYOUT', `the vector is in ${chunks.length} chunks`);
  if (isCast) mustCopy(copy, 'ERR_DTYPE', `the vector holds ${own}`);
  const isChanged = isCast || chunks.some((chunk) => chunk.nulls);
  if (chunks.length > 1 || isChanged)
    return guarded(joined(chunks, dtype, nulls), isChanged || copy === true);
  return (own === 'bool' ? viewOfCopy : viewOf)(values, { dtype: own, shape }, copy);
}

/**
 * A vector over the same memory, if that is C-contiguous. Each axis after the first becomes a
 * `FixedSizeList`, an array with no axes becomes one row, and booleans are packed in a copy.
 *
 * @throws `ERR_DTYPE` for a dtype that Arrow lacks. With `copy: false`, also an error that says why
 * a copy is needed.
 * @example
 * ```ts
 * console.log(`${toArrow(StridedMemoryView.zeros([10, 384], 'float32')).type}`); // FixedSizeList[384]<Float32>
 * ```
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
