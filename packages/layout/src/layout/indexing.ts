import { MAX_SIZE, notAnInteger, tooManyAxes } from '../checks.js';
import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import { MAX_AXES } from '../generated/limits.js';
import { MAX_TERMS } from '../limits.js';
import { type Geometry, geometry } from './geometry.js';
import { ELLIPSIS, type Index, parseIndex, Slice, type Term } from './slice.js';

function badPosition(index: unknown, axis: number, shape: readonly number[]): StridedError {
  if (!Number.isSafeInteger(index)) return notAnInteger('an index', index);
  const extent = shape[axis];
  const remedy = extent > 0 ? `use ${-extent} to ${extent - 1}` : 'that axis is empty';
  return new StridedError(
    'ERR_BOUNDS',
    `index ${index} is out of range for axis ${axis} of shape ${describe(shape)}; ${remedy}`,
  );
}

function positionOf(index: number, axis: number, shape: readonly number[]): number {
  const extent = shape[axis];
  if (!Number.isInteger(index) || index < -extent || index >= extent) {
    throw badPosition(index, axis, shape);
  }
  return index < 0 ? index + extent : index;
}

function badElementIndex(index: unknown, shape: readonly number[]): StridedError {
  return new StridedError(
    Array.isArray(index) ? 'ERR_BOUNDS' : 'ERR_ARGUMENT',
    `an element of shape ${describe(shape)} is named by ${shape.length} integers, got ${describe(index)}`,
  );
}

/** The byte offset of one element. */
export function elementOffset(g: Geometry, index: readonly number[]): number {
  const { shape, strides } = g;
  if (!Array.isArray(index) || index.length !== shape.length) throw badElementIndex(index, shape);
  let offset = g.offset;
  for (let axis = 0; axis < shape.length; axis++) {
    offset += positionOf(index[axis], axis, shape) * strides[axis];
  }
  return offset;
}

function termsOf(indices: readonly Index[]): readonly Term[] {
  let plain = 0;
  while (plain < indices.length && typeof indices[plain] !== 'string') plain++;
  if (plain === indices.length) return indices as readonly Term[];
  if (indices.length === 1) return parseIndex(indices[0] as string);
  const terms: Term[] = [];
  for (const index of indices) {
    if (typeof index !== 'string') terms.push(index);
    else for (const term of parseIndex(index)) terms.push(term);
    if (terms.length > MAX_TERMS) {
      const message = `an index is past the limit of ${MAX_TERMS} terms; give one term an axis`;
      throw new StridedError('ERR_BOUNDS', message);
    }
  }
  return terms;
}

function badTerm(term: unknown, indices: readonly Index[]): StridedError {
  return new StridedError(
    'ERR_ARGUMENT',
    term === ELLIPSIS
      ? `the index ${describe(indices)} has two ellipses; keep one`
      : `an index must be an integer, a slice(), a string or null, got ${describe(term)}`,
  );
}

function tooManyIndices(count: number, shape: readonly number[]): StridedError {
  return new StridedError(
    'ERR_BOUNDS',
    `${count} indices are too many for shape ${describe(shape)}; give at most ${shape.length}`,
  );
}

/** A bound of a slice, clamped to `lowest..lowest + extent`. */
function clamped(bound: number, extent: number, lowest: number): number {
  return bound < 0 ? Math.max(bound + extent, lowest) : Math.min(bound, extent + lowest);
}

/** NumPy's basic indexing. */
export function sliceGeometry(g: Geometry, indices: readonly Index[]): Geometry {
  const terms = termsOf(indices);
  const from = g.shape;
  let ndim = from.length;
  let consumed = 0;
  let hasEllipsis = false;
  for (let i = 0; i < terms.length; i++) {
    const term = terms[i];
    if (typeof term === 'number') {
      consumed++;
      ndim--;
    } else if (term instanceof Slice) consumed++;
    else if (term === null) ndim++;
    else if (term === ELLIPSIS && !hasEllipsis) hasEllipsis = true;
    else throw badTerm(term, indices);
  }
  if (consumed > from.length) throw tooManyIndices(consumed, from);
  if (ndim > MAX_AXES) throw tooManyAxes(ndim);

  const shape = new Array<number>(ndim);
  const strides = new Array<number>(ndim);
  let offset = g.offset;
  let empty = false;
  let axis = 0;
  let out = 0;
  // Without an ellipsis, the axes left over are taken whole as if one came last.
  for (let i = 0; i < terms.length + (hasEllipsis ? 0 : 1); i++) {
    const term = i < terms.length ? terms[i] : ELLIPSIS;
    if (typeof term === 'number') {
      offset += positionOf(term, axis, from) * g.strides[axis++];
    } else if (term === null) {
      shape[out] = 1;
      strides[out++] = 0;
    } else if (term === ELLIPSIS) {
      for (let left = from.length - consumed; left > 0; left--) {
        if (from[axis] === 0) empty = true;
        shape[out] = from[axis];
        strides[out++] = g.strides[axis++];
      }
    } else {
      const extent = from[axis];
      const stride = g.strides[axis++];
      const { start, stop } = term;
      const step = term.step ?? 1;
      const lowest = step < 0 ? -1 : 0;
      const first = start === null ? (step < 0 ? extent - 1 : 0) : clamped(start, extent, lowest);
      const end = stop === null ? (step < 0 ? -1 : extent) : clamped(stop, extent, lowest);
      const distance = step < 0 ? first - end : end - first;
      const length = distance > 0 ? Math.floor((distance - 1) / Math.abs(step)) + 1 : 0;
      if (length === 0) empty = true;
      else offset += first * stride;
      // A stride that never moves keeps its value; only in an empty layout can the other overflow.
      const stepped = length > 1 && stride !== 0 ? stride * step : stride;
      shape[out] = length;
      strides[out++] = Math.abs(stepped) <= MAX_SIZE ? stepped : 0;
    }
  }
  // An empty result stays where its parent was, so that its pointer never leaves the allocation.
  return geometry(shape, strides, g.itemsize, empty ? g.offset : offset);
}
