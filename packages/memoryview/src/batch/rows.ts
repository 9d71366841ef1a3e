/** Writes flat lists of numbers at the speed of a plain loop, where the dtype has a typed array. */

import { type DType, type TypedArray, typedArrayTypeOf } from '@strided/layout/internal';

/**
 * Writes `length` values of a list from element `at`. It gives false, perhaps having written some, at
 * a value that needs rounding to an integer, or any further thought.
 */
export type RowWriter = (list: ArrayLike<unknown>, length: number, at: number) => boolean;

type Loop<A> = (to: A) => RowWriter;

function isInt32(value: unknown): value is number {
  return typeof value === 'number' && (value | 0) === value;
}

// Each loop is written out, so that the compiler sees few types of array in it.

const floats: Loop<Float32Array | Float64Array> = (to) => (list, length, at) => {
  for (let i = 0; i < length; i++) {
    const value = list[i];
    if (typeof value !== 'number') return false;
    to[at + i] = value;
  }
  return true;
};

const int32s: Loop<Int32Array> = (to) => (list, length, at) => {
  let i = 0;
  // Four at a time, since the loop's own checks cost as much as a store.
  for (; i + 4 <= length; i += 4) {
    const a = list[i];
    const b = list[i + 1];
    const c = list[i + 2];
    const d = list[i + 3];
    if (!(isInt32(a) && isInt32(b) && isInt32(c) && isInt32(d))) return false;
    to[at + i] = a;
    to[at + i + 1] = b;
    to[at + i + 2] = c;
    to[at + i + 3] = d;
  }
  for (; i < length; i++) {
    const value = list[i];
    if (!isInt32(value)) return false;
    to[at + i] = value;
  }
  return true;
};

const integers: Loop<Uint8Array> = (to) => (list, length, at) => {
  for (let i = 0; i < length; i++) {
    const value = list[i];
    if (typeof value !== 'number') return false;
    to[at + i] = value;
    if (to[at + i] !== value) return false;
  }
  return true;
};

/** As two halves, which spares making a `bigint` of each. */
const int64s: Loop<Int32Array> = (to) => (list, length, at) => {
  for (let i = 0, half = 2 * at; i < length; i++, half += 2) {
    const value = list[i];
    if (!isInt32(value)) return false;
    to[half] = value;
    to[half + 1] = value >> 31;
  }
  return true;
};

const bigints: Loop<BigInt64Array> = (to) => (list, length, at) => {
  for (let i = 0; i < length; i++) {
    const value = list[i];
    if (typeof value !== 'bigint' || BigInt.asIntN(64, value) !== value) return false;
    to[at + i] = value;
  }
  return true;
};

const LOOPS: Record<string, Loop<never> | undefined> = {
  int8: integers,
  uint8: integers,
  int16: integers,
  uint16: integers,
  int32: int32s,
  uint32: integers,
  int64: bigints,
  float32: floats,
  float64: floats,
};

/** Whether {@link rowWriter} takes it. */
export function hasRowWriter({ name }: DType): boolean {
  return LOOPS[name] !== undefined;
}

/** The writer for the first `count` elements of a buffer. */
export function rowWriter(dtype: DType, buffer: ArrayBuffer, count: number): RowWriter {
  const to: TypedArray = new (typedArrayTypeOf(dtype))(buffer, 0, count);
  const loop = (LOOPS[dtype.name] as Loop<TypedArray>)(to);
  const halves = dtype.name === 'int64' ? int64s(new Int32Array(buffer, 0, 2 * count)) : undefined;
  const tag = to[Symbol.toStringTag];
  return (list, length, at) => {
    if (Array.isArray(list) || (list as TypedArray)[Symbol.toStringTag] !== tag) {
      return halves?.(list, length, at) || loop(list, length, at);
    }
    to.set(list as never, at);
    return list.length === length;
  };
}
