/** Orders and merges the axes of a copy, and cuts it into tiles that fit a cache. */

import { asSmallInteger } from '../small-integer.js';
import type { Side } from './side.js';

/** An extent, and the steps along it: in bytes on each side, and through the scales and biases. */
export interface Axis {
  readonly extent: number;
  readonly dst: number;
  readonly src: number;
  readonly term: number;
}

/** Where a copy starts, and its axes, the destination's fastest first. It has at least one. */
export interface Plan {
  readonly dst: number;
  readonly src: number;
  readonly term: number;
  readonly axes: readonly Axis[];
}

/** Stands in for an axis that a plan lacks. */
export const ONCE: Axis = { extent: 1, dst: 0, src: 0, term: 0 };

/** The same walk, with each axis that continues the one before it made part of that one. */
export function merged(axes: readonly Axis[]): Axis[] {
  const result = [axes[0] ?? ONCE];
  for (let at = 1; at < axes.length; at++) {
    const axis = axes[at];
    const { extent, dst, src, term } = result[result.length - 1];
    if (axis.dst === extent * dst && axis.src === extent * src && axis.term === extent * term)
      result[result.length - 1] = { extent: extent * axis.extent, dst, src, term };
    else result.push(axis);
  }
  return result;
}

/**
 * The copy between two sides of one shape that is not empty, which writes forwards along every axis.
 * The terms vary along `termAxis`.
 */
export function planOf(to: Side, from: Side, termAxis = -1): Plan {
  let [dst, src, term] = [to.offset, from.offset, 0];
  const sorted: Axis[] = [];
  for (let each = to.shape.length - 1; each >= 0; each--) {
    const extent = to.shape[each];
    if (extent === 1) continue;
    let axis = {
      extent,
      dst: to.strides[each],
      src: from.strides[each],
      term: each === termAxis ? 1 : 0,
    };
    if (axis.dst < 0) {
      dst += (extent - 1) * axis.dst;
      src += (extent - 1) * axis.src;
      term += (extent - 1) * axis.term;
      axis = { extent, dst: -axis.dst, src: 0 - axis.src, term: 0 - axis.term };
    }
    let at = sorted.length;
    for (; at > 0 && sorted[at - 1].dst > axis.dst; at--) sorted[at] = sorted[at - 1];
    sorted[at] = axis;
  }
  return { dst, src, term, axes: merged(sorted) };
}

/** The number of elements. */
export function countOf({ axes }: Plan): number {
  return axes.reduce((count, { extent }) => count * extent, 1);
}

/** The positions from `first` of one axis, `extent` of them. */
export function partOf(plan: Plan, at: number, first: number, extent: number): Plan {
  const { dst, src, term } = plan.axes[at];
  return {
    dst: plan.dst + first * dst,
    src: plan.src + first * src,
    term: plan.term + first * term,
    axes: plan.axes.with(at, { extent, dst, src, term }),
  };
}

/** The bytes that an axis covers on the side where it moves least. */
function reachOf({ extent, dst, src }: Axis): number {
  return extent === 1 ? 0 : extent * Math.min(Math.abs(dst), Math.abs(src || dst));
}

/** Tiles of at most `most` elements. Halving the longest reach leaves long runs on both sides. */
export function* tilesOf(whole: Plan, most: number): Generator<Plan> {
  const waiting = [whole];
  for (let plan = waiting.pop(); plan !== undefined; plan = waiting.pop()) {
    if (countOf(plan) <= most) {
      yield plan;
      continue;
    }
    const { axes } = plan;
    let at = 0;
    for (let other = 1; other < axes.length; other++)
      if (reachOf(axes[other]) >= reachOf(axes[at])) at = other;
    const { extent } = axes[at];
    const half = extent > 32 ? 16 * Math.round(extent / 32) : Math.floor(extent / 2);
    waiting.push(partOf(plan, at, half, extent - half), partOf(plan, at, 0, half));
  }
}

/** Calls `visit` with the offsets of every position of `axes`, the first fastest. */
export function eachPosition(
  axes: readonly Axis[],
  dst: number,
  src: number,
  visit: (dst: number, src: number) => void,
  depth = axes.length,
): void {
  if (depth === 0) {
    visit(asSmallInteger(dst), asSmallInteger(src));
    return;
  }
  const axis = axes[depth - 1];
  for (let at = 0; at < axis.extent; at++)
    eachPosition(axes, dst + at * axis.dst, src + at * axis.src, visit, depth - 1);
}

/** A row shorter than this costs more to start than to run. */
const SHORT_ROW = 8;

/** The innermost loop's axis. It has a shape of its own, so that V8 keeps its numbers as integers. */
export interface Row {
  readonly count: number;
  readonly toStep: number;
  readonly step: number;
}

/** An axis as a row. */
export function rowOf({ extent, dst, src }: Axis): Row {
  return { count: asSmallInteger(extent), toStep: asSmallInteger(dst), step: asSmallInteger(src) };
}

/** The axis for the innermost loop, and the others. */
export function loopsOf(axes: readonly Axis[]): [row: Axis, outer: readonly Axis[]] {
  const at = axes.findIndex(({ extent }) => extent >= SHORT_ROW);
  return at <= 0 ? [axes[0] ?? ONCE, axes.slice(1)] : [axes[at], axes.toSpliced(at, 1)];
}

/** The two innermost loops: a row, and the distance from each row to the next. */
export interface Rows extends Row {
  readonly height: number;
  readonly toPitch: number;
  readonly pitch: number;
}

/** The first `count` items along `row`, at each position of `down`. */
export function rowsOf(row: Axis, down: Axis, count = row.extent): Rows {
  return {
    count: asSmallInteger(count),
    toStep: asSmallInteger(row.dst),
    step: asSmallInteger(row.src),
    height: asSmallInteger(down.extent),
    toPitch: asSmallInteger(down.dst),
    pitch: asSmallInteger(down.src),
  };
}
