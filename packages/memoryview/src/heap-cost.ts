/** Counts the JavaScript values that elements become, and refuses those that do not fit the heap. */

import { fitsHeap, heapCost, LONGEST_ARRAY } from '@strided/buffer/internal/memory';
import { type DType, describe, StridedError } from '@strided/layout/internal';

function costOfNested(shape: readonly number[], each: number): number {
  return shape.reduceRight((inner, extent) => {
    if (extent > LONGEST_ARRAY) return Number.POSITIVE_INFINITY;
    return heapCost(1, 1) + (extent === 0 ? 0 : extent * inner);
  }, each);
}

const recordCosts = new WeakMap<DType, number>();

function costOfRecord(record: DType): number {
  let cost = recordCosts.get(record);
  if (cost === undefined) {
    const fields = record.fields ?? [];
    cost = heapCost(1, 1 + fields.length);
    for (const { dtype, shape } of fields) cost += costOfNested(shape, costOf(dtype));
    recordCosts.set(record, cost);
  }
  return cost;
}

function costOf(dtype: DType): number {
  const { kind, lanes, itemsize } = dtype;
  if (kind === 'record') return costOfRecord(dtype);
  if (kind === 'opaque') return heapCost(1, 0, 1);
  if (kind === 'text') return heapCost(2) + itemsize;
  const isBigInt = kind !== 'float' && itemsize / lanes === 8;
  const lane = kind === 'complex' ? heapCost(3, 1) : heapCost(isBigInt ? 2 : 1);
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
