/** Copies the chunks of Arrow's columns into one array. */

import {
  type DType,
  type DTypeLike,
  dtype as dtypeOf,
  type ElementValue,
  StridedError,
} from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import type { Data, Vector } from 'apache-arrow';
import { type Copy, closing, listed } from '../common/arguments.js';
import { viewOf } from '../common/incoming.js';
import { type Chunk, chunkOf } from './chunk.js';

/** The chunks that have rows, or else one that has none. */
export function chunksOf(vector: Vector | Data, copy: Copy, allowsNulls: boolean): Chunk[] {
  const all = 'data' in vector ? vector.data : [vector];
  const filled = all.filter((data) => data.length > 0);
  return (filled.length > 0 ? filled : [all[0]]).map((data) => chunkOf(data, copy, allowsNulls));
}

function shapeOf(chunks: Chunk[]): number[] {
  const row = chunks[0].shape.slice(1);
  const odd = chunks.find((chunk) => chunk.shape.slice(1).join() !== row.join());
  if (odd !== undefined) {
    const message = `the lists are ragged, with rows of shape ${listed(row)} in one chunk and ${listed(odd.shape.slice(1))} in another; pad them to one length`;
    throw new StridedError('ERR_LAYOUT', message);
  }
  return [chunks.reduce((sum, chunk) => sum + chunk.shape[0], 0), ...row];
}

/** The value for nulls is one of the result, so it goes in after the cast. */
function fill(
  column: StridedMemoryView,
  chunks: Chunk[],
  forNulls: ElementValue | undefined,
): void {
  let start = 0;
  for (const { values, dtype, shape, nulls } of chunks) {
    const part = column.sliced(`${start}:${start + shape[0]}`);
    closing(viewOf(values, { dtype, shape }), (view) => part.copyFrom(view, { cast: true }));
    start += shape[0];
    if (nulls === undefined) continue;
    const flat = part.reshaped([nulls.length]);
    for (let at = nulls.indexOf(1); at !== -1; at = nulls.indexOf(1, at + 1))
      flat.set([at], forNulls as number);
  }
}

/** One vector, in new memory. */
export function joined(
  chunks: Chunk[],
  dtype: DTypeLike | undefined,
  forNulls: ElementValue | undefined,
): StridedMemoryView {
  return closing(StridedMemoryView.empty(shapeOf(chunks), dtype ?? chunks[0].dtype), (whole) => {
    fill(whole, chunks, forNulls);
    return whole.retain();
  });
}

/** The columns' own dtype if they have one, and else the one that holds the most. */
function commonDType(columns: Chunk[][]): DType {
  const dtypes = columns.map(([{ dtype }]) => dtypeOf(dtype));
  if (dtypes.length > 0 && dtypes.every((dtype) => dtype === dtypes[0])) return dtypes[0];
  const fitsInt64 = ({ kind, name }: DType): boolean => kind !== 'float' && name !== 'uint64';
  return dtypeOf(dtypes.length > 0 && dtypes.every(fitsInt64) ? 'int64' : 'float64');
}

/** A dtype that nobody chose must not change a value, as float64 would a large id or timestamp. */
function checkExactInFloat64(columns: Chunk[][]): void {
  for (const [column, chunks] of columns.entries()) {
    for (const { values, dtype, shape, nulls } of chunks) {
      if (!dtype.endsWith('int64')) continue;
      for (let row = 0; row < shape[0]; row++) {
        const value = values[row] as bigint;
        if (BigInt(Number(value)) === value || nulls?.[row]) continue;
        const message = `column ${column} has ${value}, which the float64 that the other columns need would round; take it alone with getChild(name), or pass { dtype: 'float64' }`;
        throw new StridedError('ERR_OVERFLOW', message);
      }
    }
  }
}

/** Columns side by side, as `[rows, columns]`. */
export function sideBySide(
  rows: number,
  columns: Chunk[][],
  dtype: DTypeLike | undefined,
  forNulls: ElementValue | undefined,
): StridedMemoryView {
  const type = dtype ?? commonDType(columns);
  if (dtype === undefined && dtypeOf(type).name === 'float64') checkExactInFloat64(columns);
  return closing(StridedMemoryView.empty([rows, columns.length], type), (whole) => {
    for (const [at, chunks] of columns.entries()) fill(whole.sliced(':', at), chunks, forNulls);
    return whole.retain();
  });
}
