/** Copies between two sides, with or without a change of type. */

import type { Conversion, CopySettings, Work } from '../contract.js';
import { convert } from './casts/convert.js';
import type { Memory } from './memory.js';
import { move, runOf } from './move.js';
import { countOf, type Plan, planOf, tilesOf } from './plan.js';
import { LONG_RUN } from './rows.js';
import { denseSide, mayOverlap, type Side, volumeOf } from './side.js';
import { instance, isRefused } from './wasm/instance.js';
import { run } from './wasm/run.js';
import { strategyToConvert, strategyToMove } from './wasm/strategy.js';

/** The items in a tile, whose lines on both sides stay in the cache. */
const TILE_ITEMS = 2 ** 14;

/** Long runs need no cache, and are cut only so that an async copy can pause. */
const RUN_TILE_BYTES = 2 ** 21;

function* moveTiles(dst: Memory, src: Memory, plan: Plan, size: number): Work {
  const isLong = runOf(plan, size) >= LONG_RUN || (plan.axes[0].src === 0 && size <= 16);
  const most = isLong ? Math.ceil(RUN_TILE_BYTES / size) : TILE_ITEMS;
  for (const tile of countOf(plan) <= most ? [plan] : tilesOf(plan, most)) {
    move(dst, src, tile, size);
    yield;
  }
}

function copyItems(dst: Side, src: Side, offset: number, size: number): Work {
  const whole = planOf(dst, src);
  const plan = { dst: whole.dst + offset, src: whole.src + offset, term: 0, axes: whole.axes };
  const strategy = isRefused() ? undefined : strategyToMove(plan, size);
  const module = strategy && instance();
  if (strategy && module) return run(module, dst.memory, src.memory, plan, strategy);
  return moveTiles(dst.memory, src.memory, plan, size);
}

function convertItems(dst: Side, src: Side, conversion: Conversion): Work {
  const { scale, bias, axis } = conversion;
  const plan = planOf(dst, src, scale.length > 1 || bias.length > 1 ? axis : -1);
  const strategy = isRefused() ? undefined : strategyToConvert(plan, conversion);
  const module = strategy && instance();
  if (strategy && module) return run(module, dst.memory, src.memory, plan, strategy, conversion);
  return convert(dst, src, plan, conversion);
}

function* copyEachPart(dst: Side, src: Side, parts: NonNullable<CopySettings['parts']>): Work {
  for (const part of parts) yield* copyItems(dst, src, ...part);
}

/** Copies between sides of one shape that share no byte. */
export function copyApart(dst: Side, src: Side, { conversion, parts }: CopySettings): Work {
  if (dst.shape.includes(0)) return copyEachPart(dst, src, []);
  if (conversion !== undefined) return convertItems(dst, src, conversion);
  return parts ? copyEachPart(dst, src, parts) : copyItems(dst, src, 0, dst.itemsize);
}

/** `src`, or if it may meet `dst`, a copy of it without its repeats. */
export function* keptApart(src: Side, dst: Side): Generator<void, Side, void> {
  if (volumeOf(src.shape) === 0 || !mayOverlap(dst, src)) return src;
  const shape = src.shape.map((extent, axis) => (src.strides[axis] === 0 ? 1 : extent));
  const saved = denseSide(shape, src.itemsize);
  yield* copyApart(saved, { ...src, shape }, {});
  const strides = saved.strides.map((stride, axis) => (src.strides[axis] === 0 ? 0 : stride));
  return { ...saved, shape: src.shape, strides };
}

function* copySaved(dst: Side, src: Side, settings: CopySettings): Work {
  yield* copyApart(dst, yield* keptApart(src, dst), settings);
}

/** Copies between sides of one shape, as if all of `src` were read first. */
export function copy(dst: Side, src: Side, settings: CopySettings): Work {
  return mayOverlap(dst, src) ? copySaved(dst, src, settings) : copyApart(dst, src, settings);
}
