import { describe } from '../describe.js';
import { type Geometry, volumeOf } from './geometry.js';

/** Whether every stride that matters is a whole number of elements. */
export function stridesAreWhole({ shape, strides, itemsize }: Geometry): boolean {
  for (let axis = 0; axis < shape.length; axis++) {
    if (shape[axis] > 1 && strides[axis] % itemsize !== 0) return volumeOf(shape) === 0;
  }
  return true;
}

/** The strides in elements. One that does not matter, and is not whole, becomes 0. */
export function elementStrides({ strides, itemsize }: Geometry): number[] {
  const result = new Array<number>(strides.length);
  for (let axis = 0; axis < strides.length; axis++) {
    result[axis] = strides[axis] % itemsize === 0 ? strides[axis] / itemsize : 0;
  }
  return result;
}

/** The shape and strides, for messages: in elements where they can be, else in bytes. */
export function describeGeometry(g: Geometry): string {
  return stridesAreWhole(g)
    ? `${describe(g.shape)} with strides ${describe(elementStrides(g))}`
    : `${describe(g.shape)} with byte strides ${describe(g.strides)}`;
}

/** The axes from slowest to fastest. Of two equal strides, an axis of length 1 is the faster. */
export function strideOrderOf({ shape, strides }: Geometry): number[] {
  const order: number[] = [];
  // An insertion sort: stable, and far quicker than Array.prototype.sort on a few axes.
  for (let axis = 0; axis < shape.length; axis++) {
    const stride = Math.abs(strides[axis]);
    let at = axis;
    for (; at > 0; at--) {
      const other = order[at - 1];
      const gap = Math.abs(strides[other]) - stride;
      if (gap > 0 || (gap === 0 && (shape[other] !== 1 || shape[axis] === 1))) break;
      order[at] = other;
    }
    order[at] = axis;
  }
  return order;
}

/** Whether the elements are gapless, visiting the axes from `fastest` in steps of `step`. */
export function isContiguous(g: Geometry, fastest: number, step: number): boolean {
  const { shape, strides } = g;
  let expected = g.itemsize;
  for (let axis = fastest; axis >= 0 && axis < shape.length; axis += step) {
    if (shape[axis] !== 1 && strides[axis] !== expected) return volumeOf(shape) === 0;
    expected *= shape[axis];
  }
  return true;
}

/** Whether the two put every element at the same bytes. */
export function sameAddresses(a: Geometry, b: Geometry): boolean {
  if (a.itemsize !== b.itemsize || a.shape.length !== b.shape.length) return false;
  let same = a.offset === b.offset;
  for (let axis = 0; axis < a.shape.length; axis++) {
    if (a.shape[axis] !== b.shape[axis]) return false;
    if (a.shape[axis] > 1 && a.strides[axis] !== b.strides[axis]) same = false;
  }
  return same || volumeOf(a.shape) === 0;
}

/** The exact question is NP-complete, so the search gives up after this many steps. */
const OVERLAP_SEARCH_STEPS = 100_000;

/** Whether no two elements share a byte. False when it cannot be proved within the step limit. */
export function hasUniqueElements(g: Geometry): boolean {
  if (volumeOf(g.shape) === 0) return true;
  const axes = strideOrderOf(g).filter((axis) => g.shape[axis] > 1);
  // spans[i]: the bytes that the axes after axes[i] cover between them.
  const spans = new Array<number>(axes.length);
  let span = g.itemsize;
  let nested = true;
  for (let i = axes.length - 1; i >= 0; i--) {
    const stride = Math.abs(g.strides[axes[i]]);
    if (stride < g.itemsize) return false;
    if (stride < span) nested = false;
    spans[i] = span;
    span += stride * (g.shape[axes[i]] - 1);
  }
  return nested || !mayOverlap(g, axes, spans);
}

/** Searches for a non-zero difference of indices that moves less than one item. */
function mayOverlap(g: Geometry, axes: readonly number[], spans: readonly number[]): boolean {
  let steps = OVERLAP_SEARCH_STEPS;
  const search = (i: number, distance: number, moved: boolean): boolean => {
    if (i === axes.length) return moved && Math.abs(distance) < g.itemsize;
    const stride = Math.abs(g.strides[axes[i]]);
    const limit = g.shape[axes[i]] - 1;
    // Only a move that the faster axes can undo is worth trying; by symmetry the first is forward.
    const first = Math.max(moved ? -limit : 0, Math.ceil((-spans[i] - distance) / stride));
    const last = Math.min(limit, Math.floor((spans[i] - distance) / stride));
    for (let move = first; move <= last; move++) {
      if (--steps < 0 || search(i + 1, distance + move * stride, moved || move !== 0)) return true;
    }
    return false;
  };
  return search(0, 0, false);
}
