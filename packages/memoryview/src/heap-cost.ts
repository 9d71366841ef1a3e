/** Estimates the heap that elements take as JavaScript values, and refuses those that do not fit. */

import { fitsHeap, LONGEST_ARRAY } from '@strided/buffer/internal/memory';
import { type DType, describe, StridedError } from '@strided/layout/internal';

/** Upper bounds in bytes, without the 8 of the slot that holds each. */
const ARRAY = 72;
const BIGINT = 24;
const BOXED_NUMBER = 16;
const COMPLEX = 96;
const TYPED_ARRAY = 256;
const RECORD = 72;
/** An object with more than a few properties is a hash table. */
const FEW_FIELDS = 16;
const HASHED_FIELD = 72;

function costOfNested(shape: readonly number[], each: number): number {
  return shape.reduceRight((inner, extent) => {
    if (extent > LONGEST_ARRAY) return Number.POSITIVE_INFINITY;
    return extent === 0 ? ARRAY : ARRAY + extent * (8 + inner);
  }, each);
}

const recordCosts = new WeakMap<DType, number>();

function costOfRecord(record: DType): number {
  let cost = recordCosts.get(record);
  if (cost === undefined) {
    const fields = record.fields ?? [];
    const slot = BOXED_NUMBER + (fields.length > FEW_FIELDS ? HASHED_FIELD : 16);
    cost = RECORD;
    for (const { dtype, shape } of fields) cost += slot + costOfNested(shape, costOf(dtype));
    recordCosts.set(record, cost);
  }
  return cost;
}

function costOf(dtype: DType): number {
  const { kind, lanes, itemsize } = dtype;
  if (kind === 'record') return costOfRecord(dtype);
  if (kind === 'opaque') return TYPED_ARRAY;
  const isBigInt = kind !== 'float' && itemsize / lanes === 8;
  const lane = kind === 'complex' ? COMPLEX : isBigInt ? BIGINT : 0;
  return lanes === 1 ? lane : costOfNested([lanes], lane);
}

/** Throws unless an array of this shape can be built as nested arrays. */
export function checkFitsHeap(shape: readonly number[], dtype: DType): void {
  if (fitsHeap(costOfNested(shape, costOf(dtype)))) return;
  throw new StridedError(
    'ERR_OUT_OF_MEMORY',
    `shape ${describe(shape)} of ${dtype.name} is past the limit for JavaScript values, of half the ` +
      `free heap and ${LONGEST_ARRAY} items an array; use toTypedArray(), or take a slice or a field()`,
  );
}
