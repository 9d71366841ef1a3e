/** Reads and writes elements as JavaScript values. */

import { hostDataOf } from '@strided/buffer/internal/exchange';
import {
  checkWritable,
  fillRegion,
  gather,
  partsOf,
  type Region,
} from '@strided/buffer/internal/transfer';
import {
  byteOffsetOf,
  byteStridesOf,
  describe,
  type ElementValue,
  extentsOf,
  isObject,
  readElement,
  StridedError,
  type StridedLayout,
  trustedLayout,
  writeElement,
} from '@strided/layout/internal';
import type { NestedArray } from './types.js';

/** Below this, nested arrays cannot exhaust a heap. */
const FEW_VALUES = 2 ** 20;

/** V8 aborts the process when an array grows much past this. */
const LONGEST_ARRAY = 2 ** 26;

function elementAt(region: Region, byteOffset: number): Region {
  return { ...region, layout: trustedLayout([], [], region.dtype.itemsize, byteOffset) };
}

/** The element at `index`. */
export function getElement(region: Region, index: readonly number[]): ElementValue {
  const data = hostDataOf(region.storage);
  const at = byteOffsetOf(region.layout, index);
  if (data !== null) return readElement(region.dtype, data, at);
  return readElement(region.dtype, new DataView(gather(elementAt(region, at))), 0);
}

/** Making an `ArrayBuffer` costs more than a small fill, so numbers share one. */
let sharedItem: { bytes: Uint8Array; data: DataView } | undefined;

function newItem(size: number): { bytes: Uint8Array; data: DataView } {
  const bytes = new Uint8Array(size);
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

/** Running out of heap would abort the process, so an array that cannot fit is refused first. */
function checkFitsHeap({ layout, dtype }: Region): void {
  let arrays = 0;
  let values = 1;
  for (const extent of extentsOf(layout)) {
    arrays += values;
    values *= extent;
  }
  const isNumber = dtype.lanes === 1 && ['bool', 'int', 'uint', 'float'].includes(dtype.kind);
  const each = isNumber
    ? dtype.kind === 'float' || dtype.itemsize < 8
      ? 8
      : 32
    : 64 + 16 * dtype.itemsize;
  const bytes = 56 * arrays + each * values;
  if (bytes < 8 * FEW_VALUES) return;
  const available = process.getBuiltinModule('node:v8').getHeapStatistics().total_available_size;
  if (bytes > available / 2 || extentsOf(layout).some((extent) => extent > LONGEST_ARRAY)) {
    throw new StridedError(
      'ERR_OUT_OF_MEMORY',
      `shape ${describe(layout.shape)} does not fit the JavaScript heap as nested arrays; use ` +
        'toTypedArray(), or take a slice',
    );
  }
}

function nest(region: Region, layout: StridedLayout, data: DataView): NestedArray<ElementValue> {
  const shape = extentsOf(layout);
  const strides = byteStridesOf(layout);
  const level = (axis: number, at: number): NestedArray<ElementValue> => {
    if (axis === shape.length) return readElement(region.dtype, data, at);
    const values: NestedArray<ElementValue>[] = [];
    for (let index = 0; index < shape[axis]; index++) {
      values.push(level(axis + 1, at + index * strides[axis]));
    }
    return values;
  };
  return level(0, layout.sliceOffsetInBytes);
}

/** All elements, as nested arrays. */
export function toNested(region: Region): NestedArray<ElementValue> {
  const { storage, layout } = region;
  storage.check();
  checkFitsHeap(region);
  const data = storage.array === null ? null : hostDataOf(storage);
  if (data !== null) return nest(region, layout, data);
  return nest(region, layout.toDense('C'), new DataView(gather(region)));
}
