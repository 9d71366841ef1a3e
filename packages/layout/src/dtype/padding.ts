/**
 * Finds the bytes of a record that belong to its fields. The rest must never be written: in a
 * selection of fields, such as NumPy's `a[['x', 'z']]`, they hold the fields that were left out.
 */

import { StridedError } from '../errors.js';
import { volumeOf } from '../layout/geometry.js';
import { MAX_PARTS } from '../limits.js';
import type { DType } from './dtype.js';

type Part = [offset: number, size: number];

const known = new WeakMap<DType, Part[] | undefined>();

function findParts(dtype: DType): Part[] | undefined {
  const parts: Part[] = [];
  for (const { dtype: inner, offset, shape } of dtype.fields ?? []) {
    const count = volumeOf(shape);
    const within = partsOf(inner);
    if (within === undefined) parts.push([offset, count * inner.itemsize]);
    if (within === undefined || within.length === 0) continue;
    if (parts.length + count * within.length > MAX_PARTS) {
      throw new StridedError(
        'ERR_DTYPE',
        `padding cuts this record into more than the limit of ${MAX_PARTS} parts; write one field() at a time`,
      );
    }
    for (let index = 0; index < count; index++) {
      for (const [at, size] of within) parts.push([offset + index * inner.itemsize + at, size]);
    }
  }
  const merged: Part[] = [];
  for (const [offset, size] of parts.filter((part) => part[1] > 0).sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last === undefined || offset > last[0] + last[1]) merged.push([offset, size]);
    else last[1] = Math.max(last[1], offset + size - last[0]);
  }
  return merged[0]?.[1] === dtype.itemsize ? undefined : merged;
}

/** The runs of bytes that fields cover; `undefined` if that is the whole item. */
export function partsOf(dtype: DType): Part[] | undefined {
  if (dtype.fields === null) return undefined;
  if (!known.has(dtype)) known.set(dtype, findParts(dtype));
  return known.get(dtype);
}
