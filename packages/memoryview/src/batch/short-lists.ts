/** Stacks short flat lists, such as a batch's tokens, for which a view of each would be most of the work. */

import { storageOverArray } from '@strided/buffer/internal/memory';
import { copyRegion, type Region } from '@strided/buffer/internal/transfer';
import {
  type DType,
  dtype as dtypeOf,
  dtypeOfTypedArray,
  newBytes,
  StridedLayout,
  typedArrayTypeOf,
} from '@strided/layout/internal';
import { dtypeOfLists } from './inputs.js';
import type { Operation } from './into.js';
import { type Padding, paddedShape } from './padding.js';
import { hasRowWriter, type RowWriter, rowWriter } from './rows.js';

/** More than this would not stay in the cache on its way. */
const MOST_BYTES = 2 ** 20;

/** Its writers are kept too, so that the compiler can take their arrays as constants. */
let scratch: { buffer: ArrayBuffer; writers: Record<string, RowWriter> } | undefined;

/** A getter or a memory resource may start another `stack`, which must leave the buffer alone. */
let isWriting = false;

/** The result's dtype, if the lists may be written straight as that. */
function dtypeFor(operation: Operation, lists: readonly unknown[]): DType | undefined {
  if (operation.dtype !== undefined) return operation.dtype;
  const own = dtypeOfTypedArray(lists[0]);
  for (const list of lists) if (dtypeOfTypedArray(list) !== own) return undefined;
  return own ?? dtypeOfLists(lists);
}

/**
 * The padded array, written apart so that a bad value leaves `out` as it was; `undefined` at a value
 * that needs more than a plain store.
 */
function written(
  lists: readonly ArrayLike<unknown>[],
  shape: readonly number[],
  dtype: DType,
  padding: Padding | undefined,
): Region | undefined {
  const layout = StridedLayout.dense(shape, dtype.itemsize);
  scratch ??= { buffer: newBytes(MOST_BYTES).buffer, writers: {} };
  const { buffer, writers } = scratch;
  const bytes = new Uint8Array(buffer, 0, layout.volume * dtype.itemsize);
  writers[dtype.name] ??= rowWriter(dtype, buffer, MOST_BYTES / dtype.itemsize);
  const write = writers[dtype.name];
  if (padding?.value !== undefined) {
    const values = new (typedArrayTypeOf(dtype))(buffer, 0, layout.volume);
    if (!write([padding.value], 1, 0)) return undefined;
    values.fill(values[0] as never);
  } else if (padding) bytes.fill(0);
  const width = shape[1];
  for (let row = 0; row < lists.length; row++) {
    const { length } = lists[row];
    const spare = width - length;
    const fits = padding ? spare >= 0 : spare === 0;
    if (!fits || !write(lists[row], length, row * width + (padding?.isAtStart ? spare : 0)))
      return undefined;
  }
  return { storage: storageOverArray(bytes, bytes.length), layout, dtype, readonly: true };
}

/** Does the whole of a `stack` along axis 0 and gives true, or else changes nothing. */
export function stackShortLists(
  operation: Operation,
  lists: readonly unknown[],
  padding: Padding | undefined,
): boolean {
  if (operation.isScaled || isWriting) return false;
  let longest = 0;
  for (const list of lists) {
    // A typed array with no elements may be a detached one, which is an error.
    const isFlat =
      Array.isArray(list) || (ArrayBuffer.isView(list) && (list as Uint8Array).length > 0);
    if (!isFlat) return false;
    longest = Math.max(longest, (list as unknown[]).length);
  }
  const dtype = dtypeFor(operation, lists);
  const shape = padding
    ? paddedShape([lists.length, longest], operation.out)
    : [lists.length, longest];
  if (dtype === undefined || !hasRowWriter(dtype)) return false;
  const size = shape[0] * shape[1] * dtype.itemsize;
  if (size === 0 || size > MOST_BYTES) return false;
  const writtenAs = (type: DType): Region | undefined =>
    written(lists as ArrayLike<unknown>[], shape, type, padding);
  isWriting = true;
  try {
    // Widening in the copy is quicker than writing two halves here.
    const region =
      (dtype.name === 'int64' ? writtenAs(dtypeOf('int32')) : undefined) ?? writtenAs(dtype);
    if (region === undefined) return false;
    operation.dtype = dtype;
    copyRegion(...operation.plan(operation.destination(shape, region), region));
    return true;
  } finally {
    isWriting = false;
  }
}
