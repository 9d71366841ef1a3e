/** Runs a strategy, tile by tile. */

import type { Conversion, Factors, Work } from '../../contract.js';
import type { Memory } from '../memory.js';
import type { Axis, Plan } from '../plan.js';
import { ARGUMENTS, BIASES, FIRST_TILE, type Instance, otherThan, SCALES } from './instance.js';
import { moverIn, moverOut } from './staging.js';
import type { Rearrangement, Strategy, Terms } from './strategy.js';

/** An async copy may pause after this many elements. */
const PIECE_ITEMS = 2 ** 17;

/** This and `convert` give the area that now has the tile. */
function rearrange({ kernels, int32 }: Instance, tile: number, order?: Rearrangement): number {
  if (order === undefined) return tile;
  let at = ARGUMENTS / 4;
  for (const { extent, dst, src } of order.axes) {
    int32[at++] = extent;
    int32[at++] = dst;
    int32[at++] = src;
  }
  kernels.rearrange(otherThan(tile), tile + order.first, order.size, ARGUMENTS, order.axes.length);
  return otherThan(tile);
}

function convert(module: Instance, start: number, strategy: Strategy, rounds: boolean): number {
  let tile = start;
  for (const name of strategy.kernels) {
    module.kernels[name](otherThan(tile), tile, strategy.tiling.count, Number(rounds), ARGUMENTS);
    tile = otherThan(tile);
  }
  return tile;
}

function writeList(
  module: Instance,
  area: number,
  list: Factors,
  terms: Terms,
  term: number,
): void {
  const { size, period, first, step } = terms;
  const floats = size === 4 ? module.float32 : module.float64;
  for (let at = 0; at < period; at++)
    floats[area / size + at] = list[list.length === 1 ? 0 : term + first + at * step];
}

function writeTerms(
  module: Instance,
  { scale, bias }: Conversion,
  terms: Terms,
  term: number,
): void {
  const { int32 } = module;
  writeList(module, SCALES, scale, terms, term);
  writeList(module, BIASES, bias, terms, term);
  int32[ARGUMENTS / 4] = SCALES;
  int32[ARGUMENTS / 4 + 1] = BIASES;
  int32[ARGUMENTS / 4 + 2] = terms.run;
  int32[ARGUMENTS / 4 + 3] = terms.period;
}

/** The last tile along an axis overlaps the one before, so that all have one shape. */
function advance(position: number[], axes: readonly Axis[], extents: readonly number[]): boolean {
  for (let at = 0; at < axes.length; at++) {
    const last = axes[at].extent - extents[at];
    if (position[at] < last) {
      position[at] = Math.min(position[at] + extents[at], last);
      return true;
    }
    position[at] = 0;
  }
  return false;
}

/** The sides share no byte. `conversion` is that of the strategy, if it has one. */
export function* run(
  module: Instance,
  dst: Memory,
  src: Memory,
  plan: Plan,
  strategy: Strategy,
  conversion?: Conversion,
): Work {
  const { tiling, before, terms, after } = strategy;
  const moveIn = moverIn(module.memory, src, strategy);
  const moveOut = moverOut(dst, module, strategy);
  const position = plan.axes.map(() => 0);
  let done = 0;
  do {
    let { dst: to, src: from, term } = plan;
    for (let at = 0; at < position.length; at++) {
      to += position[at] * plan.axes[at].dst;
      from += position[at] * plan.axes[at].src;
      term += position[at] * plan.axes[at].term;
    }
    moveIn(FIRST_TILE, from - tiling.src.first);
    let tile = rearrange(module, FIRST_TILE, before);
    if (conversion !== undefined) {
      if (terms !== undefined) writeTerms(module, conversion, terms, term);
      tile = convert(module, tile, strategy, conversion.rounds);
    }
    moveOut(to, rearrange(module, tile, after));
    done += tiling.count;
    if (done >= PIECE_ITEMS) {
      done = 0;
      yield;
    }
  } while (advance(position, plan.axes, tiling.extents));
}
