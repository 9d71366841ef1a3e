/** The arrays of one call. */

import { hostMemory, type MemoryResource } from '@strided/buffer';
import { regionOf } from '@strided/buffer/internal/api';
import type { Job } from '@strided/buffer/internal/backend';
import { storageOverArray } from '@strided/buffer/internal/memory';
import { JobStep, type Region } from '@strided/buffer/internal/transfer';
import {
  type DType,
  describe,
  dtype as dtypeOf,
  dtypeOfTypedArray,
  type Steps,
  StridedError,
  StridedLayout,
  type TypedArray,
  trustedLayout,
} from '@strided/layout/internal';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';

/** Elements of a region's storage. The strides and the offset count bytes, and the caller has checked them. */
export function withAxes(region: Region, shape: number[], strides: number[], offset = 0): Region {
  const { itemsize, sliceOffsetInBytes } = region.layout;
  return {
    ...region,
    layout: trustedLayout(shape, strides, itemsize, sliceOffsetInBytes + offset),
  };
}

/** A typed array of this package's own, with a shape. */
export function regionOfArray(array: TypedArray, shape: number[]): Region {
  const dtype = dtypeOfTypedArray(array) as DType;
  const layout = StridedLayout.dense(shape, dtype.itemsize);
  return { storage: storageOverArray(array, array.byteLength), layout, dtype, readonly: true };
}

/** Throws `ERR_DTYPE` unless the elements are bytes. */
export function checkBytes(name: string, { dtype }: Region): void {
  if (dtype.equals(dtypeOf('uint8'))) return;
  const remedy = "convert it with copy({ dtype: 'uint8' }), and a scale if it needs one";
  throw new StridedError('ERR_DTYPE', `${name} must be uint8, got ${dtype}; ${remedy}`);
}

function hostRegionOf(name: string, view: StridedMemoryView): Region {
  const region = regionOf(view);
  if (region.storage.isHostAccessible) return region;
  throw new StridedError(
    'ERR_DEVICE',
    `pictures are converted on the CPU, but ${name} is in ${region.storage.place} memory; use host ` +
      'or pinned memory, and copy() to or from the device',
  );
}

/** It closes what it imports, and the result if the call fails. */
export class Operands {
  readonly #imported: StridedMemoryView[] = [];
  readonly #out: TensorLike | undefined;
  /** The region of `out`, once the steps have begun. */
  given: Region | undefined;
  #made: StridedMemoryView | undefined;

  constructor(out: TensorLike | undefined) {
    this.#out = out;
  }

  /** The region of anything that `from` takes, until the call ends. */
  regionOf(name: string, value: unknown): Region {
    const view = StridedMemoryView.from(value as TensorLike);
    this.#imported.push(view);
    return hostRegionOf(name, view);
  }

  /** `out`, or a new array. */
  destination(shape: number[], dtype: DType, resource?: MemoryResource | null): Region {
    const { given } = this;
    if (given === undefined) {
      this.#made = StridedMemoryView.empty(shape, dtype, {
        memoryResource: resource ?? hostMemory,
      });
      return hostRegionOf("the memoryResource's result", this.#made);
    }
    if (resource) throw new StridedError('ERR_ARGUMENT', 'give out or memoryResource, not both');
    if (!given.dtype.equals(dtype))
      throw new StridedError('ERR_DTYPE', `the result is ${dtype}, but out is ${given.dtype}`);
    if (String(given.layout.shape) === String(shape)) return given;
    throw new StridedError(
      'ERR_LAYOUT',
      `the result has shape ${describe(shape)}, but out has ${describe(given.layout.shape)}`,
    );
  }

  /** Runs the job that `prepare` makes, and gives `out` or the new array. */
  *steps(prepare: (operands: Operands) => Job<Region>): Steps<unknown> {
    try {
      if (this.#out !== undefined) this.given = this.regionOf('out', this.#out);
      yield new JobStep(prepare(this));
      return this.#made ?? this.#out;
    } catch (error) {
      this.#made?.close();
      throw error;
    } finally {
      for (const view of this.#imported) view.close();
    }
  }
}
