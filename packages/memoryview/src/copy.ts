/** Allocates arrays and copies between them. */

import { allocateStorage } from '@strided/buffer/internal/api';
import { CopyJob, type CopySettings } from '@strided/buffer/internal/backend';
import { allocateLike, streamArgument } from '@strided/buffer/internal/memory';
import {
  checkWritable,
  copyRegion,
  JobStep,
  type Region,
  roundsToNearest,
} from '@strided/buffer/internal/transfer';
import {
  booleanOption,
  checkedOptions,
  type DTypeLike,
  dtype as dtypeOf,
  extentsOf,
  partsOf,
  type Steps,
  StridedError,
  StridedLayout,
} from '@strided/layout/internal';
import { convertingCopy, recoded } from './convert.js';
import { ALLOCATE_OPTIONS, COPY_TO_NEW_OPTIONS } from './options.js';
import type { AllocateOptions, CopyOptions, CopyToNewOptions } from './types.js';

/** A copy, as the back end takes it. Complex numbers that change type have become pairs. */
export type Plan = [dst: Region, src: Region, settings: CopySettings];

/** A new dense array. */
export function allocate(
  shape: readonly number[],
  spec: DTypeLike,
  zeroed: boolean,
  options?: AllocateOptions,
): Region {
  const { order, memoryResource, stream } = checkedOptions(options, ALLOCATE_OPTIONS);
  const dtype = dtypeOf(spec);
  const layout = StridedLayout.dense(shape, dtype.itemsize, order);
  const storage = allocateStorage(layout.volume * dtype.itemsize, zeroed, memoryResource, stream);
  return { storage, layout, dtype, readonly: false };
}

/** A new array is written whole, padding included, so that none of it stays uninitialised. */
export function plan(dst: Region, src: Region, given: CopyOptions, isNew: boolean): Plan {
  const stream = streamArgument(given.stream);
  const blocking = booleanOption('blocking', given.blocking);
  const mayCast = booleanOption('cast', given.cast) || isNew;
  const isSame = dst.dtype.equals(src.dtype);
  roundsToNearest(given.round);
  checkWritable(dst);
  if (!isSame && !mayCast) {
    throw new StridedError(
      'ERR_DTYPE',
      `cannot copy ${src.dtype} to ${dst.dtype}; pass { cast: true } to convert the values, or ` +
        'view({ dtype }) to reinterpret the bytes',
    );
  }
  if (given.scale === undefined && given.bias === undefined) {
    if (isSame)
      return [dst, src, { stream, blocking, parts: isNew ? undefined : partsOf(dst.dtype) }];
    const text = recoded(src, dst.dtype);
    if (text !== src) return [dst, text, { stream, blocking }];
  }
  const converted = convertingCopy(dst, src, given);
  return [converted.dst, converted.src, { stream, blocking, conversion: converted.conversion }];
}

function isPlain(dst: Region, src: Region): boolean {
  return dst.dtype === src.dtype && dst.dtype.fields === null;
}

/** Copies `src`, broadcast, into `dst`. The names of the options have been checked. */
export function copyInto(dst: Region, src: Region, options?: CopyOptions): void {
  if (options === undefined && isPlain(dst, src)) copyRegion(dst, src);
  else copyRegion(...plan(dst, src, options ?? {}, false));
}

/** The same as a job, for another thread. */
export function copyJob(dst: Region, src: Region, options?: CopyOptions): CopyJob<Region> {
  return new CopyJob(...plan(dst, src, options ?? {}, false));
}

function allocateFor(src: Region, options: CopyToNewOptions | undefined): Region {
  const {
    order = 'C',
    dtype: spec,
    memoryResource,
    stream,
  } = checkedOptions(options, COPY_TO_NEW_OPTIONS);
  const dtype = spec === undefined ? src.dtype : dtypeOf(spec);
  const axes = order === 'K' ? src.layout.strideOrder : order;
  const layout = StridedLayout.dense(extentsOf(src.layout), dtype.itemsize, axes);
  const size = layout.volume * dtype.itemsize;
  src.storage.check();
  const storage =
    memoryResource === undefined || memoryResource === null
      ? allocateLike(src.storage, size, stream)
      : allocateStorage(size, false, memoryResource, stream);
  return { storage, layout, dtype, readonly: false };
}

/** Copies `src` into a new dense array. */
export function* copyToNew(src: Region, options?: CopyToNewOptions): Steps<Region> {
  const dst = allocateFor(src, options);
  try {
    yield new JobStep(new CopyJob(...plan(dst, src, options ?? {}, true)));
    return dst;
  } catch (error) {
    dst.storage.close();
    throw error;
  }
}
