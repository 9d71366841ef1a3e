import {
  byteStridesOf,
  DType,
  describe,
  dtype as dtypeOf,
  endByteOf,
  extentsOf,
  fitsWithin,
  StridedError,
  StridedLayout,
  startByteOf,
  trustedLayout,
} from '@strided/layout/internal';
import { OPERAND_SLOTS, scratch } from './addon.js';
import { isObject } from './arguments.js';
import { storageOf } from './buffer.js';
import type { Storage } from './storage.js';
import type { Tensor } from './types.js';

/** An array's elements within a storage: a {@link Tensor} without the public face. */
export interface Region {
  readonly storage: Storage;
  readonly layout: StridedLayout;
  readonly dtype: DType;
  readonly readonly: boolean;
}

function misfit({ storage, layout, dtype }: Region): StridedError {
  if (layout.itemsize !== dtype.itemsize) {
    return new StridedError(
      'ERR_DTYPE',
      `dtype ${dtype} has itemsize ${dtype.itemsize}, but the layout has ${layout.itemsize}; ` +
        'repack the layout, or give another dtype',
    );
  }
  return new StridedError(
    'ERR_BOUNDS',
    `shape ${describe(layout.shape)} with byte strides ${describe(layout.stridesInBytes)} ` +
      `addresses bytes ${startByteOf(layout)} to ${endByteOf(layout)}, outside a buffer of ` +
      `${storage.size} bytes; change the shape, strides or offset`,
  );
}

/** Returns `region` if its layout fits both its dtype and its storage. */
export function checkRegion(region: Region): Region {
  const { storage, layout, dtype } = region;
  if (layout.itemsize === dtype.itemsize && fitsWithin(layout, storage.size)) return region;
  throw misfit(region);
}

/** Validates a tensor that a user may have put together. */
export function regionOf(tensor: Tensor): Region {
  const { buffer, layout, dtype, readonly } = (isObject(tensor) ? tensor : {}) as Tensor;
  if (!(layout instanceof StridedLayout && dtype instanceof DType)) {
    const message = `expected a view or { buffer, layout, dtype, readonly }, got ${describe(tensor)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const storage = storageOf(buffer);
  storage.check();
  return checkRegion({ storage, layout, dtype, readonly: storage.readonly || Boolean(readonly) });
}

/** A whole storage, as bytes. */
export function bytesOf(storage: Storage): Region {
  const layout = trustedLayout([storage.size], [1], 1, 0);
  return { storage, layout, dtype: dtypeOf('uint8'), readonly: storage.readonly };
}

/** Puts a region in the scratch buffer, as operand 0 or 1. */
export function writeOperand(operand: number, { storage, layout }: Region): void {
  const slots = scratch;
  const shape = extentsOf(layout);
  const strides = byteStridesOf(layout);
  let at = operand * OPERAND_SLOTS;
  slots[at++] = storage.handle;
  slots[at++] = storage.base + layout.sliceOffsetInBytes;
  slots[at++] = layout.itemsize;
  slots[at++] = shape.length;
  for (let axis = 0; axis < shape.length; axis++) {
    slots[at++] = shape[axis];
    slots[at++] = strides[axis];
  }
}

/** The layout that the addon has validated and left in operand 0. */
export function readLayout(): StridedLayout {
  const slots = scratch;
  const ndim = slots[3] | 0;
  const shape = new Array<number>(ndim);
  const strides = new Array<number>(ndim);
  for (let axis = 0; axis < ndim; axis++) {
    shape[axis] = small(slots[4 + 2 * axis]);
    strides[axis] = small(slots[5 + 2 * axis]);
  }
  return trustedLayout(shape, strides, small(slots[2]), small(slots[1]));
}

/** The same number as a small integer where it is one, so that V8 sees one kind of array. */
export function small(value: number): number {
  return (value | 0) === value ? value | 0 : value;
}
