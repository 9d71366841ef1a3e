/** The arrays that `concat` and `stack` are given. */

import type { Region } from '@strided/buffer/internal/transfer';
import {
  type DType,
  describe,
  dtype as dtypeOf,
  extentsOf,
  StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import { recoded } from '../convert.js';
import { isNested, type Operation } from './into.js';
import { defaultDTypeOf, regionOfNested } from './nested.js';
import { isIntegral } from './scaled-lists.js';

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

/** A list is written as the result's dtype, which its values must fit, unless they are to be scaled or rounded first. */
function regionOfList(operation: Operation, list: unknown, dtype: DType): Region {
  const { isScaled, options } = operation;
  const isCast = operation.dtype !== undefined;
  const mayRound = options.round !== undefined && isIntegral(dtype);
  const own = isCast && (isScaled || mayRound) ? dtypeOfLists([list]) : dtype;
  const changes = isScaled || (mayRound && own.kind === 'float');
  const region = regionOfNested(list, changes ? own : dtype, isCast);
  if (changes && isIntegral(dtype)) operation.checkLater(region);
  return region;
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
  for (let at = 0; at < arrays.length; at++) {
    try {
      regions[at] ??= regionOfList(operation, arrays[at], dtype);
    } catch (error) {
      if (!(error instanceof StridedError)) throw error;
      throw new StridedError(error.code, `array ${at}: ${error.message}`);
    }
  }
  return regions;
}

/**
 * Gives each empty list the axes that it cannot show, such as the 4 of no boxes. They are those of
 * `model`, except that there is nothing along `joinAxis`.
 */
export function completeEmpty(
  regions: Region[],
  model: readonly number[],
  joinAxis?: number,
): void {
  for (let at = 0; at < regions.length; at++) {
    const { layout } = regions[at];
    const own = extentsOf(layout);
    if (own.length >= model.length || own.at(-1) !== 0) continue;
    const shape = model.map((extent, axis) => own[axis] ?? (axis === joinAxis ? 0 : extent));
    regions[at] = { ...regions[at], layout: StridedLayout.dense(shape, layout.itemsize) };
  }
}
