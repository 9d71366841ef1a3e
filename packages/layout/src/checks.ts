import { describe } from './describe.js';
import { StridedError } from './errors.js';
import { MAX_AXES } from './generated/limits.js';

/** The largest count, stride, offset or span: every integer up to it is exact. */
export const MAX_SIZE = Number.MAX_SAFE_INTEGER;

/** The error for a value that is not a safe integer. `list` is the array that held it, if any. */
export function notAnInteger(what: string, value: unknown, list?: unknown): StridedError {
  const got = list === undefined ? describe(value) : `${describe(value)} in ${describe(list)}`;
  return Number.isInteger(value)
    ? new StridedError('ERR_OVERFLOW', `${what} must be below 2^53 in magnitude, got ${got}`)
    : new StridedError('ERR_ARGUMENT', `${what} must be an integer, got ${got}`);
}

/** `value` as a safe integer that is never -0. */
export function checkedInteger(value: unknown, what: string, list?: unknown): number {
  if (!Number.isSafeInteger(value)) throw notAnInteger(what, value, list);
  return (value as number) + 0;
}

function notPositive(what: string, value: unknown): StridedError {
  return Number.isSafeInteger(value)
    ? new StridedError('ERR_LAYOUT', `${what} must be at least 1 byte, got ${value}`)
    : notAnInteger(what, value);
}

/** `value` as a size of one byte or more. */
export function checkedItemsize(value: unknown, what = 'itemsize'): number {
  if (!Number.isSafeInteger(value) || (value as number) < 1) throw notPositive(what, value);
  return value as number;
}

/** The error for a result with more than {@link MAX_AXES} axes. */
export function tooManyAxes(ndim: number): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `a layout has at most ${MAX_AXES} axes, got ${ndim}; merge or drop some`,
  );
}

function notAnAxisList(what: string, list: unknown): StridedError {
  return Array.isArray(list)
    ? tooManyAxes(list.length)
    : new StridedError(
        'ERR_ARGUMENT',
        `${what} must be an array of integers, got ${describe(list)}`,
      );
}

/** The length of `list`, which must be an array with one entry an axis. */
export function checkedLength(list: unknown, what: string): number {
  const length = Array.isArray(list) ? list.length : -1;
  if (!(length >= 0 && length <= MAX_AXES)) throw notAnAxisList(what, list);
  return length;
}

/** The error for an entry of `shape` that is no extent. */
export function notAnExtent(value: unknown, shape: unknown): StridedError {
  return Number.isSafeInteger(value)
    ? new StridedError(
        'ERR_LAYOUT',
        `an extent cannot be negative, got ${value} in ${describe(shape)}`,
      )
    : notAnInteger('an extent', value, shape);
}

/** A private copy of `shape`. Each entry is read once, so what was checked is what is kept. */
export function checkedShape(shape: readonly number[]): number[] {
  const ndim = checkedLength(shape, 'shape');
  const extents = new Array<number>(ndim);
  for (let axis = 0; axis < ndim; axis++) {
    const extent = shape[axis];
    if (!Number.isSafeInteger(extent) || extent < 0) throw notAnExtent(extent, shape);
    extents[axis] = extent + 0;
  }
  return extents;
}

function notAnAxis(axis: unknown, ndim: number): StridedError {
  if (!Number.isSafeInteger(axis)) return notAnInteger('an axis', axis);
  const remedy = ndim > 0 ? `use ${-ndim} to ${ndim - 1}` : 'add one with unsqueezed(0)';
  return new StridedError('ERR_BOUNDS', `axis ${axis} is out of range for ${ndim} axes; ${remedy}`);
}

/** `axis` in `0..ndim - 1`; a negative axis counts from the end. */
export function normalizeAxis(axis: number, ndim: number): number {
  if (!Number.isInteger(axis) || axis < -ndim || axis >= ndim) throw notAnAxis(axis, ndim);
  return axis < 0 ? axis + ndim : axis | 0;
}

function repeatedAxis(axis: number, axes: readonly number[]): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `axis ${axis} is repeated in ${describe(axes)}; name each axis once`,
  );
}

/** The first `count` of `axes`, normalized, with none repeated. */
export function distinctAxes(axes: readonly number[], count: number, ndim: number): number[] {
  const result = new Array<number>(count);
  // Two 32-bit sets, because a bigint would cost more than the whole operation.
  let low = 0;
  let high = 0;
  for (let i = 0; i < count; i++) {
    const axis = normalizeAxis(axes[i], ndim);
    const bit = 1 << axis;
    if ((axis < 32 ? low : high) & bit) throw repeatedAxis(axis, axes);
    if (axis < 32) low |= bit;
    else high |= bit;
    result[i] = axis;
  }
  return result;
}

function notAPermutation(axes: readonly number[], ndim: number): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `${describe(axes)} is not a permutation of ${ndim} axes; name each axis once`,
  );
}

/** `axes` as a permutation of `0..ndim - 1`. */
export function checkedPermutation(axes: readonly number[], ndim: number): number[] {
  if (checkedLength(axes, 'axes') !== ndim) throw notAPermutation(axes, ndim);
  return distinctAxes(axes, ndim, ndim);
}

/** A boolean option, or `fallback` when left out. */
export function checkedFlag(value: unknown, what: string, fallback: boolean): boolean {
  if (value === undefined) return fallback;
  if (typeof value === 'boolean') return value;
  throw new StridedError('ERR_ARGUMENT', `${what} must be true or false, got ${describe(value)}`);
}

/** An unsigned 64-bit option: an address or an axis mask. */
export function checkedUint64(value: unknown, what: string): bigint {
  if (typeof value === 'bigint' && BigInt.asUintN(64, value) === value) return value;
  throw new StridedError(
    'ERR_ARGUMENT',
    `${what} must be a bigint from 0 to 2^64 - 1, got ${describe(value)}`,
  );
}
