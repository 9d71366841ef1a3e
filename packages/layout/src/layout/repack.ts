import { checkedFlag, checkedItemsize, checkedUint64, normalizeAxis } from '../checks.js';
import { StridedError } from '../errors.js';
import { squeezeGeometry } from './axes.js';
import { checkSize, type Geometry, geometry, volumeOf } from './geometry.js';
import { describeGeometry } from './properties.js';

/** The options of `repacked`. */
export interface RepackOptions {
  /** The axis whose bytes are regrouped. Default -1. */
  axis?: number;
  /** With `false`, the axis is dropped if its new length is 1. Default `true`. */
  keepDim?: boolean;
  /** The address of offset 0. If given, items that grow must all be aligned in memory. */
  dataPtr?: bigint;
}

/** The options of `maxCompatibleItemsize`. */
export interface MaxItemsizeOptions {
  /** The upper limit, such as the width of a vector register. Default 16. */
  maxItemsize?: number;
  /** The axis whose bytes would be regrouped. Default -1. */
  axis?: number;
  /** The address of offset 0, to which the result must also be aligned. */
  dataPtr?: bigint;
}

function gcd(a: number, b: number): number {
  return b === 0 ? Math.abs(a) : gcd(b, a % b);
}

/** The largest divisor of `size` that divides `dataPtr`. */
function gcdWithAddress(size: number, dataPtr: bigint): number {
  return gcd(size, Number(dataPtr % BigInt(size)));
}

/** The largest divisor of `size` that divides each stride that matters, but for that of `axis`. */
function gcdWithOuterStrides(size: number, g: Geometry, axis: number): number {
  return g.strides.reduce(
    (common, stride, other) =>
      other !== axis && g.shape[other] > 1 ? gcd(common, stride) : common,
    size,
  );
}

/** An item is aligned to the largest power of two that divides its size, like a C struct. */
function alignmentOf(itemsize: number): number {
  let alignment = 1;
  while (itemsize % (alignment * 2) === 0) alignment *= 2;
  return alignment;
}

function isGapless(g: Geometry, axis: number): boolean {
  return g.shape[axis] === 1 || g.strides[axis] === g.itemsize || volumeOf(g.shape) === 0;
}

function cannotRepack(g: Geometry, itemsize: number | string, why: string): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `cannot repack ${describeGeometry(g)} from itemsize ${g.itemsize} to ${itemsize}: ${why}`,
  );
}

function regrouped(g: Geometry, itemsize: number, axis: number, dataPtr: bigint | null): Geometry {
  if (!isGapless(g, axis)) {
    throw cannotRepack(g, itemsize, `axis ${axis} is not contiguous; call contiguous() first`);
  }
  const bytes = g.shape[axis] * g.itemsize;
  if (bytes % itemsize !== 0) {
    throw cannotRepack(
      g,
      itemsize,
      `choose a size that divides the ${bytes} bytes of axis ${axis}`,
    );
  }
  if (dataPtr !== null && itemsize > g.itemsize && volumeOf(g.shape) > 0) {
    const alignment = alignmentOf(itemsize);
    const first = dataPtr + BigInt(g.offset);
    if (gcdWithOuterStrides(gcdWithAddress(alignment, first), g, axis) !== alignment) {
      const why = `the items from address 0x${first.toString(16)} are not all aligned to ${alignment} bytes; ask maxCompatibleItemsize()`;
      throw cannotRepack(g, itemsize, why);
    }
  }
  const shape = g.shape.slice();
  const strides = g.strides.slice();
  shape[axis] = bytes / itemsize;
  strides[axis] = itemsize;
  // An axis of length 0 takes any itemsize, which the other extents then multiply.
  checkSize(shape, itemsize);
  return geometry(shape, strides, itemsize, g.offset);
}

/** The axis to regroup, or -1 for a layout with no axes when none was named. */
function chosenAxis(g: Geometry, axis: number | undefined): number {
  if (axis === undefined) return g.shape.length - 1;
  return normalizeAxis(axis, g.shape.length);
}

/** The same bytes as items of another size. */
export function repackGeometry(g: Geometry, itemsize: number, options: RepackOptions): Geometry {
  checkedItemsize(itemsize);
  const axis = chosenAxis(g, options.axis);
  const keepDim = checkedFlag(options.keepDim, 'keepDim', true);
  const dataPtr = options.dataPtr === undefined ? null : checkedUint64(options.dataPtr, 'dataPtr');
  if (axis < 0) {
    if (itemsize === g.itemsize) return g;
    throw cannotRepack(g, itemsize, 'it has no axis to regroup; call unsqueezed(0) first');
  }
  const result = itemsize === g.itemsize ? g : regrouped(g, itemsize, axis, dataPtr);
  return keepDim || result.shape[axis] !== 1 ? result : squeezeGeometry(result, axis);
}

/** The widest divisor of `maxItemsize` that repacks to whole, aligned items, else the itemsize. */
export function widestItemsize(g: Geometry, options: MaxItemsizeOptions): number {
  const { maxItemsize = 16, dataPtr = 0n } = options;
  checkedItemsize(maxItemsize, 'maxItemsize');
  checkedUint64(dataPtr, 'dataPtr');
  const axis = chosenAxis(g, options.axis);
  const current = g.itemsize <= maxItemsize ? g.itemsize : 0;
  if (axis < 0 || !isGapless(g, axis)) {
    if (current > 0) return current;
    const why = 'that needs a contiguous axis; call contiguous() first, or raise maxItemsize';
    throw cannotRepack(g, `${maxItemsize} or less`, why);
  }
  let widest = gcd(maxItemsize, g.shape[axis] * g.itemsize);
  if (volumeOf(g.shape) > 0) {
    widest = gcdWithOuterStrides(gcdWithAddress(gcd(widest, g.offset), dataPtr), g, axis);
  }
  return Math.max(widest, current);
}
