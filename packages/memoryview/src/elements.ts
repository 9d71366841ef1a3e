/** Reads and writes elements as JavaScript values. */

import { hostDataOf } from '@strided/buffer/internal/exchange';
import { newArray } from '@strided/buffer/internal/memory';
import { checkWritable, fillRegion, gather, type Region } from '@strided/buffer/internal/transfer';
import {
  byteOffsetOf,
  byteStridesOf,
  describe,
  type ElementValue,
  extentsOf,
  isObject,
  newBytes,
  partsOf,
  readElement,
  StridedError,
  type StridedLayout,
  trustedLayout,
  writeElement,
} from '@strided/layout/internal';
import { checkFitsHeap } from './heap-cost.js';
import type { NestedArray } from './types.js';

function elementAt(region: Region, byteOffset: number): Region {
  return { ...region, layout: trustedLayout([], [], region.dtype.itemsize, byteOffset) };
}

/** The element at `index`. */
export function getElement(region: Region, index: readonly number[]): ElementValue {
  const data = hostDataOf(region.storage);
  const at = byteOffsetOf(region.layout, index);
  if (region.dtype.fields !== null) checkFitsHeap([], region.dtype);
  if (data !== null) return readElement(region.dtype, data, at);
  return readElement(region.dtype, new DataView(gather(elementAt(region, at))), 0);
}

/** Making an `ArrayBuffer` costs more than a small fill, so numbers share one. */
let sharedItem: { bytes: Uint8Array; data: DataView } | undefined;

function newItem(size: number): { bytes: Uint8Array; data: DataView } {
  const bytes = newBytes(size);
  return { bytes, data: new DataView(bytes.buffer) };
}

/** Writes `value` to every element. */
export function fillElements(region: Region, value: unknown): void {
  const { dtype } = region;
  checkWritable(region);
  sharedItem ??= newItem(16);
  // An object's getters could start another fill, so it gets an item of its own.
  const item = isObject(value) || dtype.itemsize > 16 ? newItem(dtype.itemsize) : sharedItem;
  writeElement(dtype, item.data, 0, value);
  const parts = partsOf(dtype);
  fillRegion(region, item.bytes, parts && { parts });
}

/** Writes the element at `index`. */
export function setElement(region: Region, index: readonly number[], value: unknown): void {
  if (!Array.isArray(index)) {
    const message = `an index must be an array, as in set([0, 1], value), got ${describe(index)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const at = byteOffsetOf(region.layout, index);
  checkWritable(region);
  const data = hostDataOf(region.storage);
  if (data === null) {
    fillElements(elementAt(region, at), value);
    return;
  }
  try {
    writeElement(region.dtype, data, at, value);
  } catch (error) {
    // A getter of `value` may have closed the memory, which detaches `data`.
    region.storage.check();
    throw error;
  }
}

function nest(region: Region, layout: StridedLayout, data: DataView): NestedArray<ElementValue> {
  const shape = extentsOf(layout);
  const strides = byteStridesOf(layout);
  const level = (axis: number, at: number): NestedArray<ElementValue> => {
    if (axis === shape.length) return readElement(region.dtype, data, at);
    const values = newArray<NestedArray<ElementValue>>(shape[axis]);
    for (let index = 0; index < shape[axis]; index++) {
      values[index] = level(axis + 1, at + index * strides[axis]);
    }
    return values;
  };
  return level(0, layout.sliceOffsetInBytes);
}

/** All elements, as nested arrays. */
export function toNested(region: Region): NestedArray<ElementValue> {
  const { storage, layout } = region;
  storage.check();
  checkFitsHeap(extentsOf(layout), region.dtype);
  const data = storage.array === null ? null : hostDataOf(storage);
  if (data !== null) return nest(region, layout, data);
  return nest(region, layout.toDense('C'), new DataView(gather(region)));
}
