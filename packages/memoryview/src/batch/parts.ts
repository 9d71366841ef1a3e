/** Collects the copies of a `concat` or a `stack`, each into its box of the result. */

import type { CopySettings } from '@strided/buffer/internal/backend';
import {
  conversionOf,
  copyParts,
  copyPartsAsync,
  type Region,
} from '@strided/buffer/internal/transfer';
import { type DType, newBytes, partsOf } from '@strided/layout/internal';
import type { Operation, Work } from './into.js';

/** The settings for one box, if its scales or biases are not those of the whole. */
function settingsWithin(
  whole: CopySettings,
  start: readonly number[],
  shape: readonly number[],
): CopySettings | undefined {
  const { conversion } = whole;
  if (conversion === undefined) return undefined;
  const { axis, scale, bias } = conversion;
  const count = Math.max(scale.length, bias.length);
  if (count <= 1 || shape[axis] === count) return undefined;
  const from = Math.min(start[axis], count - 1);
  const cut = (list: typeof scale): typeof scale =>
    list.length === 1 ? list : list.slice(from, from + Math.max(shape[axis], 1));
  return { ...whole, conversion: { ...conversion, scale: cut(scale), bias: cut(bias) } };
}

/** A box is given as its first position and its extent along each axis, in arrays that may be reused. */
export class Parts {
  readonly #whole: Region;
  /** The same, or its complex numbers as pairs of real ones, once any source needs that. */
  #dst: Region;
  readonly #settings: CopySettings[] = [];
  readonly #settingsByDType = new Map<DType, number>();
  readonly #sources: Region[];
  readonly #boxes: Float64Array;
  #count = 0;
  #length = 0;

  /** There will be at most `count` copies, of `regions` and of padding. */
  constructor(operation: Operation, whole: Region, regions: readonly Region[], count: number) {
    this.#whole = this.#dst = whole;
    this.#sources = new Array(count);
    let last: DType | undefined;
    for (const region of regions) {
      if (region.dtype === last || this.#settingsByDType.has(region.dtype)) continue;
      last = region.dtype;
      const [dst, , settings] = operation.plan(whole, region);
      if (dst !== whole) this.#dst = dst;
      this.#settingsByDType.set(last, this.#settings.push(settings) - 1);
    }
    const parts = whole === operation.made ? undefined : partsOf(whole.dtype);
    this.#settings.push({ stream: this.#settings[0].stream, parts });
    this.#boxes = new Float64Array(newBytes(8 * count * (2 * this.#dst.layout.ndim + 1)).buffer);
  }

  /** Copies one of the regions. */
  add(src: Region, start: readonly number[], shape: readonly number[]): void {
    const byDType = this.#settingsByDType;
    const index = byDType.size === 1 ? 0 : (byDType.get(src.dtype) as number);
    const own = settingsWithin(this.#settings[index], start, shape);
    this.#push(src, start, shape, own === undefined ? index : this.#settings.push(own) - 1);
  }

  /** Fills a box with an item of the result's dtype, unscaled. */
  fill(item: Region, start: readonly number[], shape: readonly number[]): void {
    this.#push(item, start, shape, this.#settingsByDType.size);
  }

  #push(src: Region, start: readonly number[], shape: readonly number[], settings: number): void {
    const boxes = this.#boxes;
    const isPairs = this.#dst !== this.#whole;
    let at = this.#length;
    for (let axis = 0; axis < start.length; axis++) {
      boxes[at++] = start[axis];
      boxes[at++] = shape[axis];
    }
    if (isPairs) {
      boxes[at++] = 0;
      boxes[at++] = 2;
    }
    boxes[at++] = settings;
    this.#length = at;
    this.#sources[this.#count++] = isPairs ? conversionOf(this.#whole, src, {}).src : src;
  }

  get work(): Work {
    this.#sources.length = this.#count;
    const job = {
      dst: this.#dst,
      sources: this.#sources,
      boxes: this.#boxes,
      settings: this.#settings,
    };
    return { run: () => copyParts(job), runAsync: () => copyPartsAsync(job) };
  }
}
