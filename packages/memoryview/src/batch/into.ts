/** What `take`, `concat` and `stack` share: their operands, and where the result goes. */

import { allocateStorage } from '@strided/buffer/internal/api';
import type { Job } from '@strided/buffer/internal/backend';
import {
  allocateLike,
  type Storage,
  type StreamLike,
  streamArgument,
} from '@strided/buffer/internal/memory';
import { JobStep, type Region, roundsToNearest } from '@strided/buffer/internal/transfer';
import {
  type DType,
  describe,
  dtype as dtypeOf,
  extentsOf,
  isObject,
  type Steps,
  StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import { isSameShape } from '../compare.js';
import { type Plan, plan } from '../copy.js';
import { regionOfObject } from '../sources.js';
import type { Into } from '../types.js';
import { checkScaledList } from './scaled-lists.js';

/** The region of a view; `undefined` for anything else. */
export type ViewReader = (value: unknown) => Region | undefined;

/** Reads a call's operands, and gives its job; none if the work is done already. */
export type Prepare = (operation: Operation) => Job<Region> | undefined;

/** Whether `value` is for `fromArray`, and not for `from`. */
export function isNested(value: unknown): boolean {
  return Array.isArray(value) || !isObject(value);
}

/** One call, with its options read once. It closes what it imports, and the result if it fails. */
export class Operation {
  readonly #viewReader: ViewReader;
  readonly #imported: Storage[] = [];
  #unchecked: Set<Region> | undefined;
  readonly options: Omit<Into, 'dtype' | 'out'>;
  /** The dtype of the result, once that is known. */
  dtype: DType | undefined;
  out: Region | undefined;
  /** The new array, if there is no `out`. */
  made: Region | undefined;

  constructor(
    viewReader: ViewReader,
    { scale, bias, scaleAxis, round, memoryResource, stream }: Into,
  ) {
    this.#viewReader = viewReader;
    this.options = { scale, bias, scaleAxis, round, memoryResource, stream };
    streamArgument(stream);
    roundsToNearest(round);
    if (scaleAxis === undefined && (isObject(scale) || isObject(bias))) {
      const message =
        'a list of scales or biases needs `scaleAxis`, the axis of the result that it runs along';
      throw new StridedError('ERR_ARGUMENT', message);
    }
  }

  get isScaled(): boolean {
    return this.options.scale !== undefined || this.options.bias !== undefined;
  }

  /** Whether {@link checkPlaced} has anything to do. */
  get hasUnchecked(): boolean {
    return this.#unchecked !== undefined;
  }

  /** Notes a list whose scaled values must fit the result. Its place there decides its scales. */
  checkLater(list: Region): void {
    this.#unchecked ??= new Set();
    this.#unchecked.add(list);
  }

  /** Checks `region`, if it is such a list. It goes to `start` of `dst`, with the axes of `placed`. */
  checkPlaced(region: Region, placed: Region, dst: Region, start: readonly number[]): void {
    if (this.#unchecked?.has(region)) checkScaledList(placed, start, dst.dtype, this.options);
  }

  /** The region of anything that `from` takes, until the call ends. */
  regionOf(value: unknown): Region {
    const viewed = this.#viewReader(value);
    if (viewed !== undefined) return viewed;
    const region = regionOfObject(value, 'any', this.options.stream as StreamLike | undefined);
    this.#imported.push(region.storage);
    return region;
  }

  #readDestination({ out, dtype: spec }: Into): void {
    this.dtype = spec === undefined ? undefined : dtypeOf(spec);
    if (out === undefined) return;
    this.out = this.regionOf(out);
    if (this.options.memoryResource) {
      throw new StridedError('ERR_ARGUMENT', 'give out or memoryResource, not both');
    }
    if (this.dtype?.equals(this.out.dtype) === false) {
      throw new StridedError(
        'ERR_DTYPE',
        `out is ${this.out.dtype}, but dtype is ${this.dtype}; leave dtype out`,
      );
    }
    this.dtype = this.out.dtype;
  }

  /** `out`, or a new array in the memory space of `model`. */
  destination(shape: readonly number[], model: Region): Region {
    if (this.out !== undefined) {
      const found = extentsOf(this.out.layout);
      if (isSameShape(found, shape)) return this.out;
      throw new StridedError(
        'ERR_LAYOUT',
        `the result has shape ${describe(shape)}, but out has ${describe(found)}`,
      );
    }
    const { memoryResource, stream } = this.options;
    const dtype = this.dtype ?? model.dtype;
    const layout = StridedLayout.dense(shape, dtype.itemsize);
    const size = layout.volume * dtype.itemsize;
    const storage =
      memoryResource === undefined || memoryResource === null
        ? allocateLike(model.storage, size, stream)
        : allocateStorage(size, false, memoryResource, stream);
    this.made = { storage, layout, dtype, readonly: false };
    return this.made;
  }

  /** How elements of `src` get to `dst`. */
  plan(dst: Region, src: Region): Plan {
    const { scale, bias, scaleAxis: axis, round, stream } = this.options;
    return plan(dst, src, { scale, bias, axis, round, stream, cast: true }, dst === this.made);
  }

  /** Gives the new array, if there is one. */
  *steps(into: Into, prepare: Prepare): Steps<Region | undefined> {
    try {
      this.#readDestination(into);
      const job = prepare(this);
      if (job !== undefined) yield new JobStep(job);
      return this.made;
    } catch (error) {
      this.made?.storage.close();
      throw error;
    } finally {
      for (const storage of this.#imported) storage.close();
    }
  }
}
