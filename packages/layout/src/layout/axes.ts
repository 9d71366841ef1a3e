import {
  checkedLength,
  checkedPermutation,
  checkedShape,
  distinctAxes,
  tooManyAxes,
} from '../checks.js';
import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { MAX_AXES } from '../generated/limits.js';
import { checkSize, type Geometry, geometry, outerStride } from './geometry.js';

/** Axis `i` of the result is axis `axes[i]` of `g`. */
export function permuteGeometry(g: Geometry, axes: readonly number[]): Geometry {
  const ndim = g.shape.length;
  // The checked copy of the axes is overwritten with the extents, which saves an array.
  const shape = checkedPermutation(axes, ndim);
  const strides = new Array<number>(ndim);
  for (let i = 0; i < ndim; i++) {
    const axis = shape[i];
    shape[i] = g.shape[axis];
    strides[i] = g.strides[axis];
  }
  return geometry(shape, strides, g.itemsize, g.offset);
}

function cannotBroadcast(from: readonly number[], to: readonly number[]): StridedError {
  return new StridedError(
    'ERR_LAYOUT',
    `cannot broadcast ${describe(from)} to ${describe(to)}; aligned from the right, each extent must be 1 or equal to the target's`,
  );
}

/** NumPy's `broadcast_to`. */
export function broadcastGeometry(g: Geometry, target: readonly number[]): Geometry {
  const shape = checkedShape(target);
  const added = shape.length - g.shape.length;
  if (added < 0) throw cannotBroadcast(g.shape, shape);
  const strides = new Array<number>(shape.length);
  for (let axis = 0; axis < shape.length; axis++) {
    if (axis >= added && g.shape[axis - added] === shape[axis]) {
      strides[axis] = g.strides[axis - added];
    } else if (axis < added || g.shape[axis - added] === 1) strides[axis] = 0;
    else throw cannotBroadcast(g.shape, shape);
  }
  checkSize(shape, g.itemsize);
  return geometry(shape, strides, g.itemsize, g.offset);
}

function axisList(axes: number | readonly number[]): readonly number[] {
  return typeof axes === 'number' ? [axes] : axes;
}

/** Drops the given axes, which must have length 1; by default, all that do. */
export function squeezeGeometry(g: Geometry, axes?: number | readonly number[]): Geometry {
  const list = axes === undefined ? undefined : axisList(axes);
  const chosen =
    list === undefined ? null : distinctAxes(list, checkedLength(list, 'axes'), g.shape.length);
  const shape: number[] = [];
  const strides: number[] = [];
  for (let axis = 0; axis < g.shape.length; axis++) {
    const extent = g.shape[axis];
    if (chosen === null ? extent !== 1 : !chosen.includes(axis)) {
      shape.push(extent);
      strides.push(g.strides[axis]);
    } else if (extent !== 1) {
      throw new StridedError(
        'ERR_LAYOUT',
        `cannot squeeze axis ${axis} of shape ${describe(g.shape)}: its length is ${extent}, not 1; index it with sliced()`,
      );
    }
  }
  return geometry(shape, strides, g.itemsize, g.offset);
}

/** Adds axes of length 1 at the given positions of the result. */
export function unsqueezeGeometry(g: Geometry, axes: number | readonly number[]): Geometry {
  const list = axisList(axes);
  const count = checkedLength(list, 'axes');
  const ndim = g.shape.length + count;
  if (ndim > MAX_AXES) throw tooManyAxes(ndim);
  const added = distinctAxes(list, count, ndim);
  const shape = new Array<number>(ndim);
  const strides = new Array<number>(ndim);
  let next = g.shape.length - 1;
  let outer = g.itemsize;
  for (let axis = ndim - 1; axis >= 0; axis--) {
    const isNew = added.includes(axis);
    shape[axis] = isNew ? 1 : g.shape[next];
    strides[axis] = isNew ? outer : g.strides[next--];
    outer = outerStride(strides[axis], shape[axis]);
  }
  return geometry(shape, strides, g.itemsize, g.offset);
}
