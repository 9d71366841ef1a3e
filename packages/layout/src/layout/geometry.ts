import {
  checkedInteger,
  checkedItemsize,
  checkedLength,
  checkedPermutation,
  checkedShape,
  MAX_SIZE,
} from '../checks.js';
import { describe } from '../describe.js';
import { StridedError } from '../errors.js';

/** An order of axes in memory: row-major, column-major, or a permutation with the slowest first. */
export type Order = 'C' | 'F' | readonly number[];

/**
 * The numbers behind a layout, all in bytes. The arrays are never changed, so layouts share them.
 *
 * 1. There are at most 64 axes, and each extent is an integer of 0 or more.
 * 2. The itemsize is a positive integer.
 * 3. The product of the itemsize and the non-zero extents is a safe integer.
 * 4. There is one stride an axis; the strides and the offset are safe integers.
 * 5. Unless empty, the first byte, the last byte and the span between them are safe integers.
 *
 * No number is -0. Operations address a subset of the same bytes, so they keep 4 and 5 for free.
 */
export interface Geometry {
  readonly shape: readonly number[];
  readonly strides: readonly number[];
  readonly itemsize: number;
  readonly offset: number;
}

/** The one place that makes a {@link Geometry}, so that all of them share a hidden class. */
export function geometry(
  shape: readonly number[],
  strides: readonly number[],
  itemsize: number,
  offset: number,
): Geometry {
  return { shape, strides, itemsize, offset };
}

/** The number of elements. */
export function volumeOf(shape: readonly number[]): number {
  let volume = 1;
  for (let axis = 0; axis < shape.length; axis++) volume *= shape[axis];
  return volume;
}

function tooLarge(shape: readonly number[], itemsize: number): StridedError {
  return new StridedError(
    'ERR_OVERFLOW',
    `shape ${describe(shape)} with itemsize ${itemsize} reaches 2^53 bytes; use smaller extents`,
  );
}

/** Enforces invariant 3. Rounding cannot hide an overflow, because the product only grows. */
export function checkSize(shape: readonly number[], itemsize: number): void {
  let size = itemsize;
  for (let axis = 0; axis < shape.length; axis++) size *= shape[axis] || 1;
  if (size > MAX_SIZE) throw tooLarge(shape, itemsize);
}

/** Row-major byte strides, enforcing invariant 3. They are all 0 when empty, as in NumPy. */
export function rowMajorStrides(shape: readonly number[], itemsize: number): number[] {
  const strides = new Array<number>(shape.length);
  let stride = itemsize;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return stride > 0 && stride <= MAX_SIZE ? strides : emptyStrides(shape, itemsize);
}

function emptyStrides(shape: readonly number[], itemsize: number): number[] {
  checkSize(shape, itemsize);
  return new Array<number>(shape.length).fill(0);
}

function orderedStrides(shape: readonly number[], itemsize: number, order: Order): number[] {
  if (order !== 'F' && !Array.isArray(order)) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `order must be 'C', 'F' or a permutation of the axes (or 'K', to follow another layout), got ${describe(order)}`,
    );
  }
  const ndim = shape.length;
  const axes = order === 'F' ? null : checkedPermutation(order, ndim);
  const strides = new Array<number>(ndim);
  let stride = itemsize;
  for (let i = 0; i < ndim; i++) {
    const axis = axes === null ? i : axes[ndim - 1 - i];
    strides[axis] = stride;
    stride *= shape[axis];
  }
  return stride > 0 && stride <= MAX_SIZE ? strides : emptyStrides(shape, itemsize);
}

/** A gapless geometry over a `shape` and `itemsize` that meet invariants 1 and 2. */
export function denseGeometry(shape: readonly number[], itemsize: number, order: Order): Geometry {
  const strides =
    order === 'C' ? rowMajorStrides(shape, itemsize) : orderedStrides(shape, itemsize, order);
  return geometry(shape, strides, itemsize, 0);
}

/** How far below (`sign` -1) or above (`sign` 1) element zero the furthest element starts. */
function reachOf({ shape, strides }: Geometry, sign: number): number {
  let reach = 0;
  for (let axis = 0; axis < shape.length; axis++) {
    const stride = strides[axis];
    if (sign > 0 ? stride > 0 : stride < 0) reach += Math.abs(stride) * (shape[axis] - 1);
  }
  return reach;
}

/** The lowest byte addressed; 0 when empty. */
export function startByte(g: Geometry): number {
  return volumeOf(g.shape) === 0 ? 0 : g.offset - reachOf(g, -1);
}

/** One past the highest byte addressed; 0 when empty. */
export function endByte(g: Geometry): number {
  return volumeOf(g.shape) === 0 ? 0 : g.offset + (reachOf(g, 1) + g.itemsize);
}

/** Whether every byte addressed lies in `0..size`. It is one pass, because every view takes it. */
export function liesWithin({ shape, strides, itemsize, offset }: Geometry, size: number): boolean {
  let start = offset;
  let end = offset + itemsize;
  for (let axis = 0; axis < shape.length; axis++) {
    const last = shape[axis] - 1;
    if (last < 0) return true;
    if (strides[axis] < 0) start += last * strides[axis];
    else end += last * strides[axis];
  }
  return start >= 0 && end <= size;
}

function inBytes(value: unknown, unit: number, what: string, list?: unknown): number {
  const bytes = checkedInteger(value, what, list) * unit;
  if (Math.abs(bytes) <= MAX_SIZE) return bytes;
  throw new StridedError(
    'ERR_OVERFLOW',
    `${what} of ${value} items of ${unit} bytes reaches 2^53 bytes; use a smaller one`,
  );
}

function checkedStrides(strides: readonly number[], shape: number[], unit: number): number[] {
  if (checkedLength(strides, 'strides') !== shape.length) {
    throw new StridedError(
      'ERR_LAYOUT',
      `strides ${describe(strides)} do not match shape ${describe(shape)}; give one stride an axis`,
    );
  }
  const bytes = new Array<number>(shape.length);
  for (let axis = 0; axis < shape.length; axis++) {
    bytes[axis] = inBytes(strides[axis], unit, 'a stride', strides);
  }
  return bytes;
}

/** Validates a user's numbers against the invariants. Strides and offset count `unit` bytes. */
export function checkedGeometry(
  shape: readonly number[],
  strides: readonly number[] | null,
  itemsize: number,
  offset: number,
  unit: number,
): Geometry {
  const extents = checkedShape(shape); // 1
  checkedItemsize(itemsize); // 2
  checkSize(extents, itemsize); // 3
  const g = geometry(
    extents,
    strides === null ? rowMajorStrides(extents, itemsize) : checkedStrides(strides, extents, unit), // 4
    itemsize,
    inBytes(offset, unit, 'the slice offset'), // 4
  );
  const below = reachOf(g, -1);
  const above = reachOf(g, 1) + itemsize;
  const furthest = Math.max(below + above, below - g.offset, g.offset + above);
  if (furthest > MAX_SIZE && volumeOf(extents) > 0) {
    // 5
    throw new StridedError(
      'ERR_OVERFLOW',
      `shape ${describe(extents)} with byte strides ${describe(g.strides)} at byte offset ${g.offset} reaches 2^53 bytes; use smaller strides or a smaller offset`,
    );
  }
  return g;
}

/** A stride for an axis of length 1 outside `stride` and `extent`: the dense one, if it is safe. */
export function outerStride(stride: number, extent: number): number {
  const outer = Math.abs(stride) * extent;
  return outer <= MAX_SIZE ? outer : 0;
}
