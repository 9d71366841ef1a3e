/** JavaScript values as expressions for Python. */

import type { Tensor } from '@strided/buffer';
import { isAnyBuffer, regionOf } from '@strided/buffer/internal/api';
import { DLDeviceType, isBytes, lendRegion } from '@strided/buffer/internal/exchange';
import {
  byteStridesOf,
  classOfOtherCopy,
  describe,
  descrOf,
  extentsOf,
  Slice,
  StridedError,
} from '@strided/layout/internal';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import { addon, type Encoded, helperCall } from './addon.js';
import { MAX_DEPTH } from './generated/limits.js';
import { CALL, DICT, FLOAT, LIST, LOAN, SET } from './generated/python-tag.js';
import { isPlainObject, Keywords, PyFloat } from './markers.js';
import { referenceOf } from './reference.js';

/** The expression that calls `callee`. It must be evaluated, or the tensors in it are never freed. */
export function encodeCall(callee: Encoded, args: readonly unknown[]): Encoded {
  const loans: bigint[] = [];
  try {
    const last = args.at(-1);
    const keywords = typeof last === 'object' && last instanceof Keywords ? last : null;
    const call: Encoded[] = [CALL, callee, null];
    const count = keywords === null ? args.length : args.length - 1;
    for (let i = 0; i < count; i++) call.push(encode(args[i], loans, 0));
    if (keywords !== null) call[2] = encodeEntries(keywords.entries, loans, 0);
    return call;
  } catch (error) {
    for (const loan of loans) addon.endLoan(loan);
    throw error;
  }
}

function encode(value: unknown, loans: bigint[], depth: number): Encoded {
  if (typeof value === 'function') {
    const reference = referenceOf(value);
    if (reference !== undefined) return reference.expression;
    throw refusal(value, 'Python never calls JavaScript, so define it with py.exec() or py.eval()');
  }
  if (typeof value === 'symbol') throw refusal(value, 'pass its description');
  if (typeof value !== 'object' || value === null) return value as Encoded;
  if (depth > MAX_DEPTH) {
    throw refusal(value, `it holds itself, or nests more than ${MAX_DEPTH} deep`);
  }
  if (Array.isArray(value)) return encodeItems(LIST, value, loans, depth);
  if (value instanceof StridedMemoryView) return lend(value, loans);
  if (isBytes(value) || isAnyBuffer(value) || classOfOtherCopy(value) === 'StridedMemoryView') {
    return viewAndLend(value as TensorLike, loans);
  }
  if (value instanceof PyFloat) return [FLOAT, value.value];
  if (value instanceof Slice) return helperCall('slice', value.start, value.stop, value.step);
  if (value instanceof Set) return encodeItems(SET, value, loans, depth);
  if (value instanceof Map) return encodeEntries(value, loans, depth);
  if (isPlainObject(value)) return encodeEntries(Object.entries(value), loans, depth);
  throw refusal(
    value,
    value instanceof Keywords
      ? 'py.kwargs() must be the last argument of a call'
      : 'pass a primitive, array, plain object, typed array or StridedMemoryView',
  );
}

function refusal(value: unknown, remedy: string): StridedError {
  return new StridedError('ERR_ARGUMENT', `cannot pass ${describe(value)} to Python; ${remedy}`);
}

function encodeItems(
  tag: number,
  items: Iterable<unknown>,
  loans: bigint[],
  depth: number,
): Encoded {
  const encoded: Encoded[] = [tag];
  for (const item of items) encoded.push(encode(item, loans, depth + 1));
  return encoded;
}

function encodeEntries(
  entries: Iterable<readonly [unknown, unknown]>,
  loans: bigint[],
  depth: number,
): Encoded {
  const encoded: Encoded[] = [DICT];
  for (const [key, value] of entries) {
    encoded.push(encode(key, loans, depth + 1), encode(value, loans, depth + 1));
  }
  return encoded;
}

function viewAndLend(source: TensorLike, loans: bigint[]): Encoded {
  const view = StridedMemoryView.from(source);
  try {
    return lend(view, loans);
  } finally {
    view.close();
  }
}

function lend(tensor: Tensor, loans: bigint[]): Encoded {
  const { loan, address, layout, readonly, device } = lendRegion(regionOf(tensor));
  loans.push(loan);
  const { dtype } = tensor;
  const shape = extentsOf(layout);
  const isContiguous = layout.isContiguousC;
  const strides = isContiguous ? null : byteStridesOf(layout);
  const entries = JSON.stringify([shape, strides, dtype.typestr, dtype.fields && descrOf(dtype)]);
  const isRun =
    isContiguous && shape.length === 1 && dtype.name === 'uint8' && device[0] !== DLDeviceType.CUDA;
  const start = layout.volume === 0 ? 0n : address;
  return [LOAN, loan, start, readonly, device[0], device[1], isRun ? shape[0] : -1, entries];
}
