/** Joins arrays along an axis that they have, or along a new one. */

import type { Job } from '@strided/buffer/internal/backend';
import type { Region } from '@strided/buffer/internal/transfer';
import { describe, extentsOf, normalizeAxis, StridedError } from '@strided/layout/internal';
import { checkedArrays, completeEmpty, regionsOf } from './inputs.js';
import type { Operation } from './into.js';
import { paddedShape, paddingItem, paddingOf } from './padding.js';
import { areAllAlike, Parts } from './parts.js';
import { stackShortLists } from './short-lists.js';

/** The result goes where the first array is that a GPU can reach, if any is. */
function modelOf(regions: Region[]): Region {
  return regions.find(({ storage }) => storage.isDeviceAccessible) ?? regions[0];
}

function mismatch(regions: Region[], at: number, rule: string): StridedError {
  const [first, other] = [regions[0], regions[at]].map(({ layout }) => describe(layout.shape));
  return new StridedError(
    'ERR_LAYOUT',
    `array ${at} has shape ${other}, and array 0 has ${first}; ${rule}`,
  );
}

/** The first shape with the most axes. If every array is empty, `fallback` may have more. */
function fullestShape(regions: Region[], fallback: readonly number[] = []): readonly number[] {
  let fullest = extentsOf(regions[0].layout);
  for (const { layout } of regions) if (layout.ndim > fullest.length) fullest = extentsOf(layout);
  return fallback.length > fullest.length && fullest.at(-1) === 0 ? fallback : fullest;
}

/** The job of `concat`. */
export function prepareConcat(operation: Operation, arrays: unknown, givenAxis = 0): Job<Region> {
  const regions = regionsOf(operation, checkedArrays(arrays));
  const fullest = fullestShape(regions, operation.out?.layout.shape);
  const axis = normalizeAxis(givenAxis, fullest.length);
  completeEmpty(regions, fullest, axis);
  const whole = [...extentsOf(regions[0].layout)];
  let total = 0;
  for (let at = 0; at < regions.length; at++) {
    const shape = extentsOf(regions[at].layout);
    let fits = shape.length === whole.length;
    for (let other = 0; other < whole.length; other++)
      fits &&= other === axis || shape[other] === whole[other];
    if (!fits) throw mismatch(regions, at, `they may differ only along axis ${axis}`);
    total += shape[axis];
  }
  whole[axis] = total;
  const dst = operation.destination(whole, modelOf(regions));
  const parts = new Parts(operation, dst, regions, axis);
  const start = whole.map(() => 0);
  for (const region of regions) {
    const shape = extentsOf(region.layout);
    operation.checkPlaced(region, region, dst, start);
    if (!parts.addNext(region)) parts.add(region, start, shape);
    start[axis] += shape[axis];
  }
  return parts.job;
}

/** The job of `stack`; none if it is done already. */
export function prepareStack(
  operation: Operation,
  given: unknown,
  givenAxis = 0,
  pad?: unknown,
): Job<Region> | undefined {
  const arrays = checkedArrays(given);
  const padding = paddingOf(pad);
  if (givenAxis === 0 && stackShortLists(operation, arrays, padding)) return undefined;
  const regions = regionsOf(operation, arrays);
  const isSeries = !padding && !operation.hasUnchecked && areAllAlike(regions);
  if (!isSeries) {
    const slot = operation.out?.layout.shape.toSpliced(givenAxis, 1);
    completeEmpty(regions, fullestShape(regions, slot));
  }
  const largest = [...extentsOf(regions[0].layout)];
  const axis = normalizeAxis(givenAxis, largest.length + 1);
  for (let at = 0; at < (isSeries ? 0 : regions.length); at++) {
    const shape = extentsOf(regions[at].layout);
    if (shape.length !== largest.length) throw mismatch(regions, at, 'they need as many axes');
    for (let each = 0; each < shape.length; each++) {
      if (!padding && shape[each] !== largest[each])
        throw mismatch(regions, at, 'give { pad: {} } to pad them');
      largest[each] = Math.max(largest[each], shape[each]);
    }
  }
  const least = largest.toSpliced(axis, 0, regions.length);
  const whole = padding ? paddedShape(least, operation.out) : least;
  const dst = operation.destination(whole, modelOf(regions));
  const item = padding && paddingItem(padding, dst.dtype);
  const parts = new Parts(operation, dst, regions, axis);
  const [start, shape] = [whole.map(() => 0), whole.with(axis, 1)];
  for (let at = 0; at < regions.length; at++) {
    const region = regions[at];
    const own = extentsOf(region.layout);
    start[axis] = at;
    if (item) {
      start.fill(0)[axis] = at;
      for (let each = 0; each < whole.length; each++) shape[each] = each === axis ? 1 : whole[each];
      // Axis by axis, the box shrinks to the array's, and what it leaves is padding.
      for (let from = 0; from < own.length; from++) {
        const each = from < axis ? from : from + 1;
        const spare = whole[each] - own[from];
        start[each] = padding.isAtStart ? 0 : own[from];
        shape[each] = spare;
        if (spare > 0) parts.fill(item, start, shape);
        start[each] = padding.isAtStart ? spare : 0;
        shape[each] = own[from];
      }
    }
    // A leading axis is added by broadcasting.
    const src = axis === 0 ? region : { ...region, layout: region.layout.unsqueezed(axis) };
    operation.checkPlaced(region, src, dst, start);
    if (!parts.addNext(src)) parts.add(src, start, shape);
    if (isSeries && at === 0 && parts.addRest(regions)) break;
  }
  if (item)
    parts.fill(
      item,
      start.fill(0).with(axis, regions.length),
      whole.with(axis, whole[axis] - regions.length),
    );
  return parts.job;
}
