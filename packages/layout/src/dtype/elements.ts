import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import type { DType, Field } from './dtype.js';
import { dtypeOfTypedArray } from './named.js';
import { sizeOfField } from './parse.js';
import {
  checkedScalar,
  packLanes,
  readPacked,
  readScalar,
  writeReal,
  wrongValue,
} from './scalar-codec.js';
import type { Scalar } from './scalars.js';
import type { Complex, ElementValue } from './types.js';

/** A `DataView` guards single reads and writes, but not a byte range or a whole record. */
function checkRange(dtype: DType, data: DataView, at: number): void {
  if (at >= 0 && at + dtype.itemsize <= data.byteLength) return;
  throw new StridedError(
    'ERR_BOUNDS',
    `an element of ${dtype.itemsize} bytes at byte ${at} lies outside a buffer of ${data.byteLength}`,
  );
}

function bytesAt(data: DataView, at: number, length: number): Uint8Array {
  return new Uint8Array(data.buffer, data.byteOffset + at, length);
}

function readField(
  field: Field,
  axis: number,
  size: number,
  data: DataView,
  at: number,
): ElementValue {
  if (axis === field.shape.length) return readElement(field.dtype, data, at);
  const length = field.shape[axis];
  const step = size / length;
  return Array.from({ length }, (_, i) => readField(field, axis + 1, step, data, at + i * step));
}

function readComposite(dtype: DType, data: DataView, at: number): ElementValue {
  checkRange(dtype, data, at);
  const { scalar, fields } = dtype;
  if (scalar !== null) {
    return Array.from({ length: dtype.lanes }, (_, lane) =>
      scalar.bits < 8
        ? readPacked(scalar, data, at, lane)
        : readScalar(scalar, data, at + (lane * scalar.bits) / 8, true),
    );
  }
  if (fields === null) return bytesAt(data, at, dtype.itemsize).slice();
  let record: Record<string, ElementValue> = {};
  for (let i = 0; i < fields.length; i++) {
    const field = fields[i];
    const value = readField(field, 0, sizeOfField(field), data, at + field.offset);
    // Assigning this one name would set the prototype; a computed key defines a property.
    if (field.name === '__proto__') record = { ...record, [field.name]: value };
    else record[field.name] = value;
  }
  return record;
}

/** The element at `byteOffset`. The result shares no memory with `data`. */
export function readElement(dtype: DType, data: DataView, byteOffset: number): ElementValue {
  const { scalar } = dtype;
  return scalar !== null && dtype.lanes === 1
    ? readScalar(scalar, data, byteOffset, !dtype.isByteSwapped)
    : readComposite(dtype, data, byteOffset);
}

/** A store that has passed every check and waits for the rest of its element to pass too. */
type Store =
  | { at: number; scalar: Scalar; value: number | bigint; little: boolean }
  | { at: number; scalar: null; value: Uint8Array; little: boolean };

function checkedList(value: unknown, length: number, type: unknown): readonly unknown[] {
  const isList = Array.isArray(value) || dtypeOfTypedArray(value) !== undefined;
  if (isList && (value as unknown[]).length === length) return value as unknown[];
  throw wrongValue(type, `an array of length ${length}`, value);
}

function planScalar(s: Scalar, at: number, value: unknown, little: boolean, plan: Store[]): void {
  if (s.part === null) {
    plan.push({ at, scalar: s, value: checkedScalar(s, value), little });
    return;
  }
  const { re, im } = (typeof value === 'number' ? { re: value, im: 0 } : (value ?? {})) as Complex;
  if (typeof re !== 'number' || typeof im !== 'number') {
    throw wrongValue(s.name, 'a number or { re, im }', value);
  }
  plan.push({ at, scalar: s.part, value: re, little });
  plan.push({ at: at + s.part.bits / 8, scalar: s.part, value: im, little });
}

function planField(
  field: Field,
  axis: number,
  size: number,
  at: number,
  value: unknown,
  plan: Store[],
): void {
  if (axis === field.shape.length) {
    planElement(field.dtype, at, value, plan);
    return;
  }
  const length = field.shape[axis];
  const items = checkedList(value, length, `axis ${axis} of field ${describe(field.name)}`);
  const step = size / length;
  for (let i = 0; i < length; i++) planField(field, axis + 1, step, at + i * step, items[i], plan);
}

function planRecord(dtype: DType, at: number, value: unknown, plan: Store[]): void {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) {
    throw wrongValue(dtype, 'an object with a value for each field', value);
  }
  for (const field of dtype.fields as readonly Field[]) {
    const item = (value as Record<string, unknown>)[field.name];
    if (item === undefined) throw wrongValue(dtype, `a value for ${describe(field.name)}`, item);
    planField(field, 0, sizeOfField(field), at + field.offset, item, plan);
  }
}

function planElement(dtype: DType, at: number, value: unknown, plan: Store[]): void {
  const { scalar, lanes, itemsize } = dtype;
  if (dtype.fields !== null) planRecord(dtype, at, value, plan);
  else if (scalar === null) {
    if (dtypeOfTypedArray(value)?.name !== 'uint8' || (value as Uint8Array).length !== itemsize) {
      throw wrongValue(dtype, `a Uint8Array of length ${itemsize}`, value);
    }
    // Copied, because the value may alias the element.
    const bytes = new Uint8Array(itemsize);
    bytes.set(value as Uint8Array);
    plan.push({ at, scalar, value: bytes, little: true });
  } else if (lanes === 1) planScalar(scalar, at, value, !dtype.isByteSwapped, plan);
  else if (scalar.bits < 8) {
    const bytes = packLanes(scalar, checkedList(value, lanes, dtype), lanes);
    plan.push({ at, scalar: null, value: bytes, little: true });
  } else {
    const items = checkedList(value, lanes, dtype);
    for (let lane = 0; lane < lanes; lane++) {
      planScalar(scalar, at + (lane * scalar.bits) / 8, items[lane], true, plan);
    }
  }
}

function writeComposite(dtype: DType, data: DataView, at: number, value: unknown): void {
  const plan: Store[] = [];
  planElement(dtype, at, value, plan);
  checkRange(dtype, data, at);
  for (const store of plan) {
    if (store.scalar === null) bytesAt(data, store.at, store.value.length).set(store.value);
    else writeReal(store.scalar, data, store.at, store.value, store.little);
  }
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
