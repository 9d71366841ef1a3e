/** The arrays that `concat` and `stack` are given. */

import type { Region } from '@strided/buffer/internal/transfer';
import { type DType, describe, dtype as dtypeOf, StridedError } from '@strided/layout/internal';
import { recoded } from '../convert.js';
import { isNested, type Operation } from './into.js';
import { defaultDTypeOf, regionOfNested } from './nested.js';

const MOST_ARRAYS = 2 ** 20;

/** A private copy of the list. */
export function checkedArrays(arrays: unknown): unknown[] {
  if (!Array.isArray(arrays) || arrays.length === 0 || arrays.length > MOST_ARRAYS) {
    const got = Array.isArray(arrays) ? `${arrays.length} of them` : describe(arrays);
    throw new StridedError(
      'ERR_ARGUMENT',
      `expected a list of 1 to ${MOST_ARRAYS} arrays, got ${got}`,
    );
  }
  return Array.prototype.slice.call(arrays);
}

/** The dtype of nested lists that are given none: that of the first element, or of the longest string. */
export function dtypeOfLists(lists: readonly unknown[]): DType {
  let widest: DType | undefined;
  for (const list of lists) {
    const dtype = defaultDTypeOf(list);
    if (dtype === undefined) continue;
    if (dtype.kind !== 'text') return widest ?? dtype;
    if (dtype.itemsize > (widest?.itemsize ?? 0)) widest = dtype;
  }
  return widest ?? dtypeOf('float64');
}

/** Lists are written as the result's dtype if they fit it. If casts are allowed, they need not. */
function regionOfList(operation: Operation, list: unknown, dtype: DType): Region {
  if (operation.dtype === undefined) return regionOfNested(list, dtype);
  try {
    if (!operation.isScaled) return regionOfNested(list, dtype);
  } catch (error) {
    if (dtype.fields !== null || (error as StridedError).code === 'ERR_LAYOUT') throw error;
  }
  return regionOfNested(list, dtypeOfLists([list]));
}

/** The region of each. They have one dtype, unless the result was given one. */
export function regionsOf(operation: Operation, arrays: readonly unknown[]): Region[] {
  const regions = new Array<Region>(arrays.length);
  let first: DType | undefined;
  let hasLists = false;
  for (let at = 0; at < arrays.length; at++) {
    if (isNested(arrays[at])) {
      hasLists = true;
      continue;
    }
    regions[at] = operation.regionOf(arrays[at]);
    if (operation.dtype?.kind === 'text') regions[at] = recoded(regions[at], operation.dtype);
    const { dtype } = regions[at];
    first ??= dtype;
    if (operation.dtype === undefined && !dtype.equals(first)) {
      throw new StridedError(
        'ERR_DTYPE',
        `array ${at} is ${dtype}, but an earlier one is ${first}; give { dtype } to cast them`,
      );
    }
  }
  if (!hasLists) return regions;
  const dtype = operation.dtype ?? first ?? dtypeOfLists(arrays);
  for (let at = 0; at < arrays.length; at++)
    regions[at] ??= regionOfList(operation, arrays[at], dtype);
  return regions;
}
