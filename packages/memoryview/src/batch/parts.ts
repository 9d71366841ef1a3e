/** Collects the copies of a `concat` or a `stack`, each into its box of the result. */

import { type CopySettings, PartsJob, settingsWithin } from '@strided/buffer/internal/backend';
import { conversionOf, type Region } from '@strided/buffer/internal/transfer';
import { byteStridesOf, type DType, extentsOf, newBytes, partsOf } from '@strided/layout/internal';
import type { Operation } from './into.js';

/** Whether two regions differ only in where they lie. */
function areAlike(a: Region, b: Region): boolean {
  if (a.dtype !== b.dtype) return false;
  const shape = extentsOf(a.layout);
  const otherShape = extentsOf(b.layout);
  const strides = byteStridesOf(a.layout);
  const otherStrides = byteStridesOf(b.layout);
  if (shape.length !== otherShape.length) return false;
  for (let axis = 0; axis < shape.length; axis++) {
    if (shape[axis] !== otherShape[axis] || strides[axis] !== otherStrides[axis]) return false;
  }
  return true;
}

/** Whether all the regions differ only in where they lie. */
export function areAllAlike(regions: readonly Region[]): boolean {
  const [first] = regions;
  for (let at = 1; at < regions.length; at++) if (!areAlike(first, regions[at])) return false;
  return true;
}

/** A box is given as its first position and its extent along each axis, in arrays that may be reused. */
export class Parts {
  readonly #whole: Region;
  /** The same, or its complex numbers as pairs of real ones, once any source needs that. */
  #dst: Region;
  readonly #settings: CopySettings[] = [];
  readonly #settingsByDType = new Map<DType, number>();
  #sources: Region[] = [];
  /** They are outside the heap, since a million padded arrays need many. */
  #boxes = new Float64Array(0);
  #length = 0;
  readonly #axis: number;
  /** The region of the last copy, if one like it could use its settings. */
  #model: Region | undefined;

  /** The copies will be of `regions`, which are joined along `axis`, and of padding. */
  constructor(operation: Operation, whole: Region, regions: readonly Region[], axis: number) {
    this.#whole = this.#dst = whole;
    this.#axis = axis;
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
  }

  /** Copies one of the regions. */
  add(src: Region, start: readonly number[], shape: readonly number[]): void {
    const byDType = this.#settingsByDType;
    const index = byDType.size === 1 ? 0 : (byDType.get(src.dtype) as number);
    const own = settingsWithin(this.#settings[index], start, shape);
    this.#push(src, start, shape, own === undefined ? index : this.#settings.push(own) - 1);
    if (own === undefined) this.#model = src;
  }

  /** Copies a region to the next box along the axis, if it is like the last. That is much quicker. */
  addNext(src: Region): boolean {
    if (this.#model === undefined || !areAlike(this.#model, src)) return false;
    this.#boxes[this.#length - 1]++;
    this.#pushSource(src);
    return true;
  }

  /** The same for all but the first of regions that are alike, when only that one has been added. */
  addRest(regions: Region[]): boolean {
    if (this.#model !== regions[0] || this.#dst !== this.#whole) return false;
    this.#boxes[this.#length - 1] = regions.length;
    this.#sources = regions;
    return true;
  }

  /** Fills a box with an item of the result's dtype, unscaled. */
  fill(item: Region, start: readonly number[], shape: readonly number[]): void {
    this.#push(item, start, shape, this.#settingsByDType.size);
  }

  #push(src: Region, start: readonly number[], shape: readonly number[], settings: number): void {
    let at = this.#length;
    this.#length += 2 * this.#dst.layout.ndim + 2;
    if (this.#length > this.#boxes.length) {
      const larger = new Float64Array(newBytes(8 * Math.max(2 * this.#length, 64)).buffer);
      larger.set(this.#boxes);
      this.#boxes = larger;
    }
    const boxes = this.#boxes;
    for (let axis = 0; axis < start.length; axis++) {
      boxes[at++] = start[axis];
      boxes[at++] = shape[axis];
    }
    if (this.#dst !== this.#whole) {
      boxes[at++] = 0;
      boxes[at++] = 2;
    }
    boxes[at++] = settings;
    boxes[at] = 1;
    this.#pushSource(src);
    this.#model = undefined;
  }

  #pushSource(src: Region): void {
    this.#sources.push(this.#dst === this.#whole ? src : conversionOf(this.#whole, src, {}).src);
  }

  get job(): PartsJob<Region> {
    return new PartsJob({
      dst: this.#dst,
      sources: this.#sources,
      boxes: this.#boxes.subarray(0, this.#length),
      axis: this.#axis,
      settings: this.#settings,
    });
  }
}
