import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { BOOL, FLOAT, INT } from '../generated/type-code.js';
import { decodeMinifloat, encodeMinifloat } from './minifloat.js';
import type { Scalar } from './scalars.js';
import type { Complex } from './types.js';

/** The value of one lane. */
export type ScalarValue = number | bigint | boolean | Complex;

/** Reads a scalar of a byte or more. */
export function readScalar(s: Scalar, data: DataView, at: number, little: boolean): ScalarValue {
  const { bits, code, format, part } = s;
  if (format !== null) {
    return decodeMinifloat(format, bits === 8 ? data.getUint8(at) : data.getUint16(at, little));
  }
  if (part !== null) return readComplex(part, data, at, little);
  switch (bits) {
    case 32:
      if (code === FLOAT) return data.getFloat32(at, little);
      return code === INT ? data.getInt32(at, little) : data.getUint32(at, little);
    case 64:
      if (code === FLOAT) return data.getFloat64(at, little);
      return code === INT ? data.getBigInt64(at, little) : data.getBigUint64(at, little);
    case 16:
      return code === INT ? data.getInt16(at, little) : data.getUint16(at, little);
    default:
      if (code === BOOL) return data.getUint8(at) !== 0;
      return code === INT ? data.getInt8(at) : data.getUint8(at);
  }
}

function readComplex(part: Scalar, data: DataView, at: number, little: boolean): Complex {
  return {
    re: readScalar(part, data, at, little) as number,
    im: readScalar(part, data, at + part.bits / 8, little) as number,
  };
}

/** Stores a real value that {@link checkedScalar} has passed. */
export function writeReal(
  s: Scalar,
  data: DataView,
  at: number,
  value: number | bigint,
  little: boolean,
): void {
  if (typeof value === 'bigint') {
    data.setBigUint64(at, value, little);
  } else if (s.bits <= 16) {
    const bits = s.format === null ? value : encodeMinifloat(s.format, value);
    if (s.bits === 8) data.setUint8(at, bits);
    else data.setUint16(at, bits, little);
  } else if (s.bits === 64) data.setFloat64(at, value, little);
  else if (s.code === FLOAT) data.setFloat32(at, value, little);
  else data.setUint32(at, value, little);
}

/** The error for a value that `type` has no way to store. */
export function wrongValue(type: unknown, wanted: string, value: unknown): StridedError {
  return new StridedError('ERR_ARGUMENT', `${type} takes ${wanted}, got ${describe(value)}`);
}

function badInteger(s: Scalar, value: unknown): StridedError {
  const wide = s.bits === 64;
  if (!Number.isInteger(value) && !(wide && typeof value === 'bigint')) {
    return wrongValue(s.name, wide ? 'a bigint or a whole number' : 'a whole number', value);
  }
  const count = 1n << BigInt(s.bits);
  const min = s.code === INT ? -count / 2n : 0n;
  const hint = wide && typeof value === 'number' ? ', as a bigint from 2^53 in magnitude' : '';
  return new StridedError(
    'ERR_OVERFLOW',
    `${describe(value)} does not fit ${s.name}, which takes ${min} to ${min + count - 1n}${hint}`,
  );
}

function checkedBigInt(s: Scalar, value: unknown): bigint {
  const big = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  if (typeof big === 'bigint') {
    if ((s.code === INT ? BigInt.asIntN(64, big) : BigInt.asUintN(64, big)) === big) return big;
  }
  throw badInteger(s, value);
}

/** `value` as what a real scalar stores, or an error if that would change it beyond rounding. */
export function checkedScalar(s: Scalar, value: unknown): number | bigint {
  if (s.kind === 'float') {
    if (typeof value !== 'number') throw wrongValue(s.name, 'a number', value);
    if (s.bits < 8 && Number.isNaN(value)) throw wrongValue(s.name, 'any number but NaN', value);
    return value;
  }
  if (s.code === BOOL) {
    if (value === 0 || value === 1) return value;
    if (typeof value !== 'boolean') throw wrongValue(s.name, 'true, false, 1 or 0', value);
    return value ? 1 : 0;
  }
  if (s.bits === 64) return checkedBigInt(s, value);
  // A value fits exactly when cutting it to the width and extending it again changes nothing.
  const spare = 32 - s.bits;
  if (typeof value === 'number') {
    if ((s.code === INT ? (value << spare) >> spare : (value << spare) >>> spare) === value) {
      return value;
    }
  }
  throw badInteger(s, value);
}

/** Reads lane `lane` of a vector of sub-byte scalars. Lane 0 has the lowest bits. */
export function readPacked(s: Scalar, data: DataView, at: number, lane: number): number {
  const byte = at + ((lane * s.bits) >> 3);
  const shift = (lane * s.bits) & 7;
  const window = shift + s.bits > 8 ? data.getUint16(byte, true) : data.getUint8(byte);
  const spare = 32 - s.bits;
  const top = (window >> shift) << spare;
  if (s.format !== null) return decodeMinifloat(s.format, top >>> spare);
  return s.code === INT ? top >> spare : top >>> spare;
}

/** The bytes of a vector of sub-byte scalars. */
export function packLanes(s: Scalar, lanes: readonly unknown[], count: number): Uint8Array {
  const bytes = new Uint8Array((count * s.bits) / 8);
  for (let lane = 0; lane < count; lane++) {
    const value = checkedScalar(s, lanes[lane]) as number;
    const bits = s.format === null ? value & ((1 << s.bits) - 1) : encodeMinifloat(s.format, value);
    const byte = (lane * s.bits) >> 3;
    const window = bits << ((lane * s.bits) & 7);
    bytes[byte] |= window;
    if (window > 0xff) bytes[byte + 1] |= window >> 8;
  }
  return bytes;
}
