/** Copies an array's elements, in C order, into memory that JavaScript owns. */

import { byteStridesOf, extentsOf, newBytes, type TypedArray } from '@strided/layout/internal';
import { hasBackend } from '../backend/index.js';
import { retrying, storageOverArray } from '../memory/index.js';
import { copyRegion } from './copy.js';
import type { Region } from './region.js';

/** Up to this many bytes, a loop here is as quick as a native call, and spares loading the addon. */
const FEW_BYTES = 256;

function gatherInJavaScript({ storage, layout }: Region, array: TypedArray, dst: Uint8Array): void {
  const src = new Uint8Array(array.buffer, array.byteOffset, storage.size);
  const { itemsize, sliceOffsetInBytes } = layout;
  const shape = extentsOf(layout);
  const strides = byteStridesOf(layout);
  let written = 0;
  const visit = (axis: number, at: number): void => {
    if (axis < shape.length) {
      for (let index = 0; index < shape[axis]; index++) visit(axis + 1, at + index * strides[axis]);
    } else {
      for (let byte = 0; byte < itemsize; byte++) dst[written++] = src[at + byte];
    }
  };
  if (!layout.isContiguousC) visit(0, sliceOffsetInBytes);
  else dst.set(src.subarray(sliceOffsetInBytes, sliceOffsetInBytes + dst.length));
}

/** The elements' bytes. It works on views of typed arrays where there is no back end. */
export function gather(region: Region): ArrayBuffer {
  const { storage, layout, dtype } = region;
  storage.check();
  const bytes = retrying(() => newBytes(layout.volume * layout.itemsize));
  if (bytes.length === 0) return bytes.buffer;
  if (
    storage.array !== null &&
    (bytes.length <= FEW_BYTES || layout.isContiguousC || !hasBackend())
  ) {
    gatherInJavaScript(region, storage.array, bytes);
  } else {
    const target = storageOverArray(bytes, bytes.length);
    copyRegion({ storage: target, layout: layout.toDense('C'), dtype, readonly: false }, region);
  }
  return bytes.buffer;
}
