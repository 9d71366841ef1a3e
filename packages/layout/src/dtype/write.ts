/** Writes a JavaScript value as one element. */

import { newBytes } from '../bytes.js';
import { describe } from '../describe.js';
import type { DType, Field } from './dtype.js';
import { dtypeOfTypedArray } from './named.js';
import { partsOf } from './padding.js';
import { sizeOfField } from './parse.js';
import { bytesAt, checkRange } from './read.js';
import { checkedScalar, packLanes, writeReal, wrongValue } from './scalar-codec.js';
import type { Scalar } from './scalars.js';
import { storeText } from './text.js';
import type { Complex } from './types.js';

function isListOf(value: unknown, length: number): value is readonly unknown[] {
  const isList = Array.isArray(value) || dtypeOfTypedArray(value) !== undefined;
  return isList && (value as unknown[]).length === length;
}

function notAList(value: unknown, length: number, type: unknown): Error {
  return wrongValue(type, `an array of length ${length}`, value);
}

function storeScalar(s: Scalar, data: DataView, at: number, value: unknown, little: boolean): void {
  if (s.part === null) {
    writeReal(s, data, at, checkedScalar(s, value), little);
    return;
  }
  const { re, im } = (typeof value === 'number' ? { re: value, im: 0 } : (value ?? {})) as Complex;
  if (typeof re !== 'number' || typeof im !== 'number') {
    throw wrongValue(s.name, 'a number or { re, im }', value);
  }
  writeReal(s.part, data, at, re, little);
  writeReal(s.part, data, at + s.part.bits / 8, im, little);
}

function storeField(
  field: Field,
  axis: number,
  size: number,
  data: DataView,
  at: number,
  value: unknown,
): void {
  if (axis === field.shape.length) {
    store(field.dtype, data, at, value);
    return;
  }
  const length = field.shape[axis];
  if (!isListOf(value, length)) {
    throw notAList(value, length, `axis ${axis} of field ${describe(field.name)}`);
  }
  // A field of no bytes can have any number of empty rows, and they are not worth visiting.
  const step = size / length;
  for (let i = 0; i < (size === 0 ? Math.min(length, 1) : length); i++) {
    storeField(field, axis + 1, step, data, at + i * step, value[i]);
  }
}

function storeRecord(dtype: DType, data: DataView, at: number, value: unknown): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw wrongValue(dtype, 'an object with a value for each field', value);
  }
  for (const field of dtype.fields as readonly Field[]) {
    const item = (value as Record<string, unknown>)[field.name];
    if (item === undefined) throw wrongValue(dtype, `a value for ${describe(field.name)}`, item);
    storeField(field, 0, sizeOfField(field), data, at + field.offset, item);
  }
}

/** A failure may leave the element half written. */
function store(dtype: DType, data: DataView, at: number, value: unknown): void {
  const { scalar, lanes, itemsize } = dtype;
  if (dtype.fields !== null) storeRecord(dtype, data, at, value);
  else if (dtype.kind === 'text') storeText(dtype, data, at, value);
  else if (scalar === null) {
    if (dtypeOfTypedArray(value)?.name !== 'uint8' || (value as Uint8Array).length !== itemsize) {
      throw wrongValue(dtype, `a Uint8Array of length ${itemsize}`, value);
    }
    bytesAt(data, at, itemsize).set(value as Uint8Array);
  } else if (lanes === 1) storeScalar(scalar, data, at, value, !dtype.isByteSwapped);
  else if (!isListOf(value, lanes)) throw notAList(value, lanes, dtype);
  else if (scalar.bits < 8) bytesAt(data, at, itemsize).set(packLanes(scalar, value, lanes));
  else {
    for (let lane = 0; lane < lanes; lane++) {
      storeScalar(scalar, data, at + (lane * scalar.bits) / 8, value[lane], true);
    }
  }
}

/** Making an `ArrayBuffer` costs more than writing a small element, so those share one. */
const SMALL_ITEM = 256;
let idleDraft: DataView | undefined;

function writeComposite(dtype: DType, data: DataView, at: number, value: unknown): void {
  const { itemsize } = dtype;
  const parts = partsOf(dtype) ?? [[0, itemsize]];
  const isSmall = itemsize <= SMALL_ITEM;
  const draft =
    (isSmall ? idleDraft : undefined) ??
    new DataView(newBytes(Math.max(itemsize, SMALL_ITEM)).buffer);
  // A getter of `value` may write another element meanwhile.
  if (isSmall) idleDraft = undefined;
  store(dtype, draft, 0, value);
  checkRange(dtype, data, at);
  for (const [offset, size] of parts) {
    if (size > SMALL_ITEM) bytesAt(data, at + offset, size).set(bytesAt(draft, offset, size));
    else for (let i = offset; i < offset + size; i++) data.setUint8(at + i, draft.getUint8(i));
  }
  if (isSmall) idleDraft = draft;
}

/**
 * Writes the element at `byteOffset`: all of it, or on an error none. Padding is left untouched.
 * Getters on `value` run before the first byte is written.
 */
export function writeElement(
  dtype: DType,
  data: DataView,
  byteOffset: number,
  value: unknown,
): void {
  const { scalar } = dtype;
  if (scalar !== null && scalar.part === null && dtype.lanes === 1) {
    writeReal(scalar, data, byteOffset, checkedScalar(scalar, value), !dtype.isByteSwapped);
  } else writeComposite(dtype, data, byteOffset, value);
}
