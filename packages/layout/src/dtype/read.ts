/** Reads one element as a JavaScript value. */

import { newBytes } from '../bytes.js';
import { StridedError } from '../errors.js';
import type { DType, Field } from './dtype.js';
import { sizeOfField } from './parse.js';
import { readPacked, readScalar } from './scalar-codec.js';
import { readText } from './text.js';
import type { ElementValue } from './types.js';

/** A `DataView` guards single reads and writes, but not a byte range or a whole record. */
export function checkRange(dtype: DType, data: DataView, at: number): void {
  if (at >= 0 && at + dtype.itemsize <= data.byteLength) return;
  throw new StridedError(
    'ERR_BOUNDS',
    `an element of ${dtype.itemsize} bytes at byte ${at} lies outside a buffer of ${data.byteLength}`,
  );
}

/** `length` bytes of `data`, not copied. */
export function bytesAt(data: DataView, at: number, length: number): Uint8Array {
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
  if (dtype.kind === 'text') return readText(dtype, data, at);
  if (fields === null) {
    const bytes = newBytes(dtype.itemsize);
    bytes.set(bytesAt(data, at, dtype.itemsize));
    return bytes;
  }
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
