/** Compares arrays with each other, and with what a program expects. */

import { compareOnGpu, gather, type Region } from '@strided/buffer/internal/transfer';
import {
  type DTypeLike,
  describe,
  dtype as dtypeOf,
  extentsOf,
  MAX_AXES,
  piecesOf,
  readElement,
  StridedError,
  type StridedLayout,
} from '@strided/layout/internal';
import { regionOfNested } from './batch/nested.js';

const PIECE_BYTES = 2 ** 20;

/** Whether two shapes are the same. */
export function isSameShape(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((extent, axis) => extent === b[axis]);
}

function isSameValue(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object') return a === b || (Number.isNaN(a) && Number.isNaN(b));
  const others = Object.values(b as object);
  return Object.values(a as object).every((part, at) => isSameValue(part, others[at]));
}

/** The first byte from `start` that differs, or the length. */
function firstDifference(a: DataView, b: DataView, start: number): number {
  const { byteLength } = a;
  let at = start;
  while (at + 4 <= byteLength && a.getInt32(at, true) === b.getInt32(at, true)) at += 4;
  while (at < byteLength && a.getUint8(at) === b.getUint8(at)) at++;
  return at;
}

/** Whether shape, dtype and values agree. Bytes may differ where values do not, as for -0 or padding. */
export function isEqual(a: Region, b: Region): boolean {
  a.storage.check();
  b.storage.check();
  const { dtype } = a;
  if (!dtype.equals(b.dtype) || !isSameShape(extentsOf(a.layout), extentsOf(b.layout)))
    return false;
  const onGpu = compareOnGpu(a, b);
  if (onGpu !== null) return onGpu;
  const { itemsize } = dtype;
  const others = piecesOf(b.layout, PIECE_BYTES / itemsize);
  for (const layout of piecesOf(a.layout, PIECE_BYTES / itemsize)) {
    const left = new DataView(gather({ ...a, layout }));
    const right = new DataView(gather({ ...b, layout: others.next().value as StridedLayout }));
    for (let at = firstDifference(left, right, 0); at < left.byteLength; ) {
      at -= at % itemsize;
      if (dtype.kind === 'text') return false;
      if (!isSameValue(readElement(dtype, left, at), readElement(dtype, right, at))) return false;
      at = firstDifference(left, right, at + itemsize);
    }
  }
  return true;
}

/** The same for nested lists, which are unequal if they do not fit the region's dtype. */
export function equalsNested(region: Region, values: unknown): boolean {
  let other: Region;
  try {
    other = regionOfNested(values, region.dtype);
  } catch (error) {
    if (error instanceof StridedError) return false;
    throw error;
  }
  return isEqual(region, other);
}

/** Throws unless a region has this dtype and shape, in which `null` is any extent. */
export function checkExpected(
  { storage, layout, dtype }: Region,
  spec: DTypeLike,
  shape: readonly (number | null)[] | undefined,
): void {
  const wanted = dtypeOf(spec);
  const isExtent = (extent: unknown): boolean =>
    extent === null || (Number.isSafeInteger(extent) && (extent as number) >= 0);
  if (
    shape !== undefined &&
    !(Array.isArray(shape) && shape.length <= MAX_AXES && [...shape].every(isExtent))
  ) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `a shape must list extents, or null for any, got ${describe(shape)}`,
    );
  }
  storage.check();
  if (!dtype.equals(wanted)) {
    throw new StridedError(
      'ERR_DTYPE',
      `expected ${wanted}, got ${dtype}; convert with copy({ dtype })`,
    );
  }
  const found = extentsOf(layout);
  if (
    shape !== undefined &&
    !isSameShape(
      found,
      shape.map((extent, axis) => extent ?? found[axis]),
    )
  ) {
    throw new StridedError(
      'ERR_LAYOUT',
      `expected shape ${describe(shape)}, got ${describe(found)}`,
    );
  }
}
