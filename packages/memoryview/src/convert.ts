/** Decides how values change their dtype in a copy. The back end knows only numbers. */

import { storageOverArray } from '@strided/buffer/internal/memory';
import { conversionOf, gather, type Region } from '@strided/buffer/internal/transfer';
import {
  type DType,
  dtype as dtypeOf,
  nativeOrderOf,
  newBytes,
  readElement,
  StridedError,
  StridedLayout,
  writeElement,
} from '@strided/layout/internal';
import type { ScaleOptions } from './types.js';

/** A new array of zeros, in C order, in memory that JavaScript owns. */
export function scratchRegion(
  shape: readonly number[],
  dtype: DType,
): [region: Region, buffer: ArrayBuffer] {
  const layout = StridedLayout.dense(shape, dtype.itemsize);
  const bytes = newBytes(layout.volume * dtype.itemsize);
  const storage = storageOverArray(bytes, bytes.length);
  return [{ storage, layout, dtype, readonly: false }, bytes.buffer];
}

/** Text in the width and byte order of `dtype`, if that is other text; else `src` itself. */
export function recoded(src: Region, dtype: DType): Region {
  if (dtype.kind !== 'text' || src.dtype.kind !== 'text' || dtype.equals(src.dtype)) return src;
  const [region, buffer] = scratchRegion(src.layout.shape, dtype);
  const [from, to] = [new DataView(gather(src)), new DataView(buffer)];
  for (let at = 0; at < src.layout.volume; at++) {
    const text = readElement(src.dtype, from, at * src.dtype.itemsize);
    writeElement(dtype, to, at * dtype.itemsize, text);
  }
  return region;
}

/** Whether the elements are dates or durations. */
export function isTime({ kind }: DType): boolean {
  return kind === 'date' || kind === 'duration';
}

function asCounts(region: Region): Region {
  const { dtype } = region;
  if (!isTime(dtype)) return region;
  return { ...region, dtype: dtypeOf(dtype.isByteSwapped ? '>i8' : 'int64') };
}

/** As `conversionOf`, but dates and durations convert too: as their counts, and never between units. */
export function convertingCopy(
  dst: Region,
  src: Region,
  options: ScaleOptions,
): ReturnType<typeof conversionOf> {
  const [toTime, fromTime] = [isTime(dst.dtype), isTime(src.dtype)];
  if (!toTime && !fromTime) return conversionOf(dst, src, options);
  if (toTime && fromTime && !nativeOrderOf(dst.dtype).equals(nativeOrderOf(src.dtype))) {
    throw new StridedError(
      'ERR_DTYPE',
      `cannot cast ${src.dtype} to ${dst.dtype}, whose counts mean something else; convert with ` +
        "NumPy's astype(), or work on the counts, from copy({ dtype: 'int64' })",
    );
  }
  return { dst, src, conversion: conversionOf(asCounts(dst), asCounts(src), options).conversion };
}
