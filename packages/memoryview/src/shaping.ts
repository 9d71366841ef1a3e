/** Lays an array over bytes, or over another array's bytes. */

import type { Storage } from '@strided/buffer/internal/memory';
import { checkRegion, type Region } from '@strided/buffer/internal/transfer';
import {
  asLayout,
  booleanOption,
  byteStridesOf,
  checkedInteger,
  checkedOptions,
  type DType,
  type DTypeLike,
  describe,
  dtype as dtypeOf,
  MAX_AXES,
  StridedError,
  StridedLayout,
  trustedLayout,
} from '@strided/layout/internal';
import { SHAPING_OPTIONS, VIEW_OPTIONS } from './options.js';
import type { Shaping } from './types.js';

function refuseBoth(first: string, second: string): never {
  throw new StridedError('ERR_ARGUMENT', `give ${first} or ${second}, not both`);
}

function checkedLayout(given: unknown): StridedLayout {
  const layout = asLayout(given);
  if (layout !== undefined) return layout;
  throw new StridedError('ERR_ARGUMENT', `layout must be a StridedLayout, got ${describe(given)}`);
}

/** The shape of one axis over all the bytes from `byteOffset`. */
function wholeShape(size: number, byteOffset: number, dtype: DType): number[] {
  if (byteOffset < 0 || byteOffset > size) {
    const message = `byte offset ${byteOffset} is outside a buffer of ${size} bytes`;
    throw new StridedError('ERR_BOUNDS', message);
  }
  const bytes = size - byteOffset;
  if (bytes % dtype.itemsize === 0) return [bytes / dtype.itemsize];
  throw new StridedError(
    'ERR_LAYOUT',
    `${bytes} bytes are no whole number of ${dtype} (${dtype.itemsize} bytes each); give a shape`,
  );
}

function isOpenEnded(shape: readonly number[]): boolean {
  return Array.isArray(shape) && shape.length <= MAX_AXES && shape.includes(-1);
}

function isPlaced({ strides, stridesInBytes, offset, byteOffset }: Shaping): boolean {
  return (strides ?? stridesInBytes ?? offset ?? byteOffset ?? null) !== null;
}

function layoutOf(size: number, dtype: DType, shaping: Shaping): StridedLayout {
  if (shaping.layout === undefined) return placedLayout(size, dtype, shaping);
  if (shaping.shape !== undefined || isPlaced(shaping))
    refuseBoth('a layout', 'a shape, strides and offset');
  return checkedLayout(shaping.layout);
}

function placedLayout(size: number, dtype: DType, shaping: Shaping): StridedLayout {
  const { shape, strides, stridesInBytes, offset, byteOffset } = shaping;
  const { itemsize } = dtype;
  const anyStrides = strides ?? stridesInBytes ?? undefined;
  if (strides && stridesInBytes) refuseBoth('strides', 'stridesInBytes');
  if (offset !== undefined && byteOffset !== undefined) refuseBoth('offset', 'byteOffset');
  if (shape === undefined && anyStrides !== undefined) {
    throw new StridedError('ERR_ARGUMENT', `strides ${describe(anyStrides)} need a shape`);
  }
  const start =
    offset === undefined
      ? checkedInteger(byteOffset ?? 0, 'byteOffset')
      : checkedInteger(offset, 'offset') * itemsize;
  let extents = shape === undefined ? wholeShape(size, start, dtype) : shape;
  if (anyStrides === undefined && isOpenEnded(extents)) {
    extents = StridedLayout.dense(wholeShape(size, start, dtype), itemsize).reshaped(extents).shape;
  }
  if (stridesInBytes || start % itemsize !== 0) {
    const steps =
      stridesInBytes ?? byteStridesOf(new StridedLayout(extents, strides ?? null, itemsize));
    return StridedLayout.fromBytes(extents, steps, itemsize, start);
  }
  return new StridedLayout(extents, strides ?? null, itemsize, start / itemsize);
}

/** The usual case, in one pass: a shape alone, with positive extents, that fits in `size` bytes. */
function denseLayoutWithin(
  size: number,
  { itemsize }: DType,
  shaping: Shaping,
): StridedLayout | undefined {
  const { shape } = shaping;
  const ndim = Array.isArray(shape) ? shape.length : -1;
  if (!(ndim >= 0 && ndim <= MAX_AXES) || shaping.layout !== undefined || isPlaced(shaping))
    return undefined;
  const extents = new Array<number>(ndim);
  const strides = new Array<number>(ndim);
  let bytes = itemsize;
  for (let axis = ndim - 1; axis >= 0; axis--) {
    const extent = (shape as readonly number[])[axis];
    if (!Number.isSafeInteger(extent) || extent < 1) return undefined;
    extents[axis] = extent;
    strides[axis] = bytes;
    bytes *= extent;
  }
  return bytes > 0 && bytes <= size ? trustedLayout(extents, strides, itemsize, 0) : undefined;
}

/** One axis over a whole typed array, whose size the itemsize always divides. */
export function wholeRegion(storage: Storage, dtype: DType): Region {
  const { itemsize } = dtype;
  const layout = trustedLayout([storage.size / itemsize], [itemsize], itemsize, 0);
  return { storage, layout, dtype, readonly: storage.readonly };
}

/** Plain bytes are `uint8`, or opaque items when a layout gives them another size. */
function dtypeOfBytes(layout: StridedLayout | undefined): DType {
  const itemsize = layout === undefined ? 1 : checkedLayout(layout).itemsize;
  return dtypeOf(itemsize === 1 ? 'uint8' : `|V${itemsize}`);
}

/** Shapes a new storage, which is closed if that fails. `own` is its typed array's dtype. */
export function shapedRegion(
  storage: Storage,
  own: DType | undefined,
  options: Shaping | undefined,
): Region {
  try {
    const shaping = checkedOptions(options, SHAPING_OPTIONS);
    const given = shaping.dtype;
    const dtype = given === undefined ? (own ?? dtypeOfBytes(shaping.layout)) : dtypeOf(given);
    if (booleanOption('readonly', shaping.readonly)) storage.readonly = true;
    const dense = denseLayoutWithin(storage.size, dtype, shaping);
    const layout = dense ?? layoutOf(storage.size, dtype, shaping);
    const region = { storage, layout, dtype, readonly: storage.readonly };
    return dense === undefined ? checkRegion(region) : region;
  } catch (error) {
    storage.close();
    throw error;
  }
}

/** The same storage under another layout or dtype. A dtype of another size repacks the last axis. */
export function reinterpreted(
  region: Region,
  options: { layout?: StridedLayout; dtype?: DTypeLike } | undefined,
): Region {
  const given = checkedOptions(options, VIEW_OPTIONS);
  const dtype = given.dtype === undefined ? region.dtype : dtypeOf(given.dtype);
  let layout = given.layout === undefined ? region.layout : checkedLayout(given.layout);
  if (given.layout === undefined && dtype.itemsize !== layout.itemsize) {
    layout = layout.repacked(dtype.itemsize);
  }
  region.storage.check();
  return checkRegion({ storage: region.storage, layout, dtype, readonly: region.readonly });
}

/** One field of every record. The axes of a sub-array field follow the array's own. */
export function fieldOf(region: Region, name: string): Region {
  const { fields } = region.dtype;
  const field = fields?.find((candidate) => candidate.name === name);
  if (field === undefined) {
    const known = fields
      ? `its fields are ${describe(fields.map((f) => f.name))}`
      : 'it is no record';
    throw new StridedError(
      typeof name === 'string' ? 'ERR_DTYPE' : 'ERR_ARGUMENT',
      `dtype ${region.dtype} has no field ${describe(name)}; ${known}`,
    );
  }
  const { shape, stridesInBytes, sliceOffsetInBytes } = region.layout;
  const inner = StridedLayout.dense(field.shape, field.dtype.itemsize);
  const layout = StridedLayout.fromBytes(
    [...shape, ...inner.shape],
    [...stridesInBytes, ...inner.stridesInBytes],
    inner.itemsize,
    sliceOffsetInBytes + field.offset,
  );
  return reinterpreted(region, { layout, dtype: field.dtype });
}
