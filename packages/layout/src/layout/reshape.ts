import { checkedLength, checkedUint64, normalizeAxis, notAnExtent } from '../checks.js';
import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { type Geometry, geometry, outerStride, rowMajorStrides, volumeOf } from './geometry.js';
import { describeGeometry } from './properties.js';

function cannotReshape(g: Geometry, target: readonly number[], why: string): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `cannot reshape ${describeGeometry(g)} to ${describe(target)}${why}`,
  );
}

/** A checked copy of `target` with its -1, if any, worked out. */
function resolvedShape(g: Geometry, target: readonly number[], volume: number): number[] {
  const ndim = checkedLength(target, 'shape');
  const shape = new Array<number>(ndim);
  let unknown = -1;
  let known = 1;
  for (let axis = 0; axis < ndim; axis++) {
    const extent = target[axis];
    if (!Number.isSafeInteger(extent) || extent < -1) throw notAnExtent(extent, target);
    if (extent >= 0) known = extent === 0 ? 0 : known * extent;
    else if (unknown < 0) unknown = axis;
    else throw cannotReshape(g, target, '; only one extent can be -1');
    shape[axis] = extent + 0;
  }
  if (unknown < 0 ? known !== volume : volume % known !== 0) {
    const why =
      unknown >= 0 && known === 0
        ? '; -1 is ambiguous beside an extent of 0, so give every extent'
        : `; the new shape must hold exactly ${volume} elements`;
    throw cannotReshape(g, target, why);
  }
  if (unknown >= 0) shape[unknown] = volume / known;
  return shape;
}

/** The same elements in the same row-major order under another shape, if strides can express it. */
export function reshapeGeometry(g: Geometry, target: readonly number[]): Geometry {
  const from = g.shape;
  const volume = volumeOf(from);
  const shape = resolvedShape(g, target, volume);
  if (volume === 0)
    return geometry(shape, rowMajorStrides(shape, g.itemsize), g.itemsize, g.offset);

  // From the fastest axis up, each new extent is cut from a run of `left` elements, `stride` apart.
  // A run that the extent does not divide must continue evenly into the next old axis.
  const strides = new Array<number>(shape.length);
  let next = from.length - 1;
  let stride = g.itemsize;
  let left = 1;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const extent = shape[axis];
    while (left !== extent && (left < extent || left % extent !== 0)) {
      while (from[next] === 1) next--;
      if (left === 1) stride = g.strides[next];
      else if (g.strides[next] !== stride * left) {
        throw cannotReshape(g, target, ' without copying; call contiguous() first');
      }
      left *= from[next--];
    }
    strides[axis] = extent === 1 ? outerStride(stride, 1) : stride;
    stride *= extent;
    left = left === extent ? 1 : left / extent;
  }
  return geometry(shape, strides, g.itemsize, g.offset);
}

/** Which axes `flattened` may merge: an inclusive range, a mask, or those in both. */
export interface FlattenOptions {
  /** The first axis of the range. Default 0. */
  startAxis?: number;
  /** The last axis of the range. Default -1. */
  endAxis?: number;
  /** Bit `i` lets axis `i` merge into the axis before it; see `flattenedAxisMask`. */
  mask?: bigint;
}

/** Merges each axis that `allowed` accepts into the one before it, where the strides agree. */
function merged(g: Geometry, allowed: (axis: number) => boolean): Geometry {
  if (g.shape.length === 0) return geometry([1], [g.itemsize], g.itemsize, g.offset);
  const empty = volumeOf(g.shape) === 0;
  const shape = [g.shape[0]];
  const strides = [g.strides[0]];
  for (let axis = 1; axis < g.shape.length; axis++) {
    const last = shape.length - 1;
    const extent = g.shape[axis];
    const stride = g.strides[axis];
    const even = empty || extent === 1 || shape[last] === 1 || strides[last] === stride * extent;
    if (even && allowed(axis)) {
      if (extent !== 1 || shape[last] === 1) strides[last] = stride;
      shape[last] *= extent;
    } else {
      shape.push(extent);
      strides.push(stride);
    }
  }
  return geometry(shape, strides, g.itemsize, g.offset);
}

/** Merges the neighbouring axes that can merge, within the range and the mask. */
export function flattenGeometry(g: Geometry, options: FlattenOptions): Geometry {
  const { startAxis = 0, endAxis = -1, mask } = options;
  const ndim = Math.max(g.shape.length, 1);
  const start = normalizeAxis(startAxis, ndim);
  const end = normalizeAxis(endAxis, ndim);
  if (start > end) {
    throw new StridedError(
      'ERR_LAYOUT',
      `startAxis ${startAxis} comes after endAxis ${endAxis} in shape ${describe(g.shape)}; swap them`,
    );
  }
  const bits = mask === undefined ? null : checkedUint64(mask, 'mask');
  return merged(
    g,
    (axis) =>
      axis > start && axis <= end && (bits === null || ((bits >> BigInt(axis)) & 1n) === 1n),
  );
}

/** Bit `i` is set when a full flatten merges axis `i` into the axis before it. */
export function mergeMask(g: Geometry): bigint {
  let mask = 0n;
  merged(g, (axis) => {
    mask |= 1n << BigInt(axis);
    return true;
  });
  return mask;
}
