/** Decides whether the kernels run a copy, and what they do to each tile. */

import type { Conversion } from '../../contract.js';
import { costOf, runOf } from '../move.js';
import { type Axis, countOf, merged, type Plan } from '../plan.js';
import { type Chain, chainOf } from './chain.js';
import type { KernelName } from './generated/module.js';
import { isDense, stridesOf } from './packing.js';
import { recalled } from './recent.js';
import { chooseTiling, type Tiling } from './tiling.js';

/** Fewer elements than this do not repay the planning. */
const FEWEST = 2 ** 10;

/** Items this long move as quickly with no kernel. */
const LONG_ITEM = 2 ** 10;

/** Moves items of `size` bytes from the source's order to the destination's, in which they are dense. */
export interface Rearrangement {
  /** The offset of the tile's first element in the source. */
  readonly first: number;
  readonly size: number;
  readonly axes: readonly Axis[];
}

/** The scales and biases of a tile. Each serves `run` values in a row, and then the first comes again. */
export interface Terms {
  readonly size: number;
  readonly run: number;
  readonly period: number;
  /** The first one's index, from that of the tile's first element, and the step to the next. */
  readonly first: number;
  readonly step: number;
}

/** What is done to each tile, in this order. */
export interface Strategy {
  readonly axes: readonly Axis[];
  readonly tiling: Tiling;
  readonly before?: Rearrangement;
  readonly kernels: readonly KernelName[];
  readonly terms?: Terms;
  readonly after?: Rearrangement;
}

/** For values that have become `size` bytes from `was`. `undefined` if they are already in order. */
function rearrangementOf(tiling: Tiling, size: number, was = size): Rearrangement | undefined {
  const { extents, src } = tiling;
  const each: Axis[] = [];
  for (let at = 0, dst = size; at < extents.length; dst *= extents[at++])
    if (extents[at] > 1)
      each.push({ extent: extents[at], dst, src: (src.steps[at] * size) / was, term: 0 });
  const axes = merged(each);
  const first = (src.first * size) / was;
  if (axes[0].src !== size) return { first, size, axes };
  return axes.length === 1
    ? undefined
    : { first, size: size * axes[0].extent, axes: axes.slice(1) };
}

/** The terms of values that lie dense, as `steps` says, in items of `itemsize` bytes. */
function termsOf(
  axes: readonly Axis[],
  { extents, count }: Tiling,
  steps: readonly number[],
  itemsize: number,
  size: number,
): Terms | undefined {
  if (size === 0) return undefined;
  const at = axes.findIndex(({ term }, axis) => term !== 0 && extents[axis] > 1);
  if (at < 0) return { size, run: count, period: 1, first: 0, step: 0 };
  const [period, { term }] = [extents[at], axes[at]];
  const run = Math.abs(steps[at]) / itemsize;
  if (steps[at] > 0) return { size, run, period, first: 0, step: term };
  return { size, run, period, first: (period - 1) * term, step: -term };
}

function converting({ axes }: Plan, chain: Chain): Strategy {
  const [dst, src] = [stridesOf(axes, 'dst', chain.dstSize), stridesOf(axes, 'src', chain.srcSize)];
  const { kernels, widest, termSize } = chain;
  const tiling = chooseTiling(axes, dst, src, widest);
  // Values are rearranged while they are narrow.
  if (dst.itemsize < src.itemsize && isDense(src, tiling.extents, tiling.src)) {
    const terms = termsOf(axes, tiling, tiling.src.steps, src.itemsize, termSize);
    const after = rearrangementOf(tiling, dst.itemsize, src.itemsize);
    return { axes, tiling, before: undefined, kernels, terms, after };
  }
  const terms = termsOf(axes, tiling, tiling.dst.steps, dst.itemsize, termSize);
  const before = rearrangementOf(tiling, src.itemsize);
  return { axes, tiling, before, kernels, terms, after: undefined };
}

function moving(plan: Plan, size: number): Strategy | undefined {
  const { axes } = plan;
  const [dst, src] = [stridesOf(axes, 'dst', size), stridesOf(axes, 'src', size)];
  const tiling = chooseTiling(axes, dst, src, size);
  const before = rearrangementOf(tiling, size);
  if (before === undefined || tiling.cost >= costOf(plan, size)) return undefined;
  return { axes, tiling, before, kernels: [], terms: undefined, after: undefined };
}

/** How the kernels convert a plan's values, or `undefined` if JavaScript is to. */
export function strategyToConvert(plan: Plan, conversion: Conversion): Strategy | undefined {
  const chain = countOf(plan) < FEWEST ? undefined : chainOf(conversion);
  return chain && recalled(plan, chain, converting);
}

/** How the kernels move a plan's items, or `undefined` if JavaScript is as quick. */
export function strategyToMove(plan: Plan, size: number): Strategy | undefined {
  if (countOf(plan) < FEWEST || runOf(plan, size) >= LONG_ITEM) return undefined;
  return recalled(plan, size, moving);
}
