/** The public form of a region. */

import {
  asLayout,
  type DType,
  describe,
  dtype as dtypeOf,
  isAnyDType,
  isObject,
  StridedError,
  type StridedLayout,
} from '@strided/layout/internal';
import { checkRegion, type Region } from '../transfer/index.js';
import { bufferOver, type MemoryBuffer, storageOf } from './memory-buffer.js';

/** Memory, and how to read it as an array. A `StridedMemoryView` is one. */
export interface Tensor {
  readonly buffer: MemoryBuffer;
  readonly layout: StridedLayout;
  readonly dtype: DType;
  readonly readonly: boolean;
}

/**
 * A Python proxy's own way in, which views try before the protocols: `proxy[regionHook](protocol, stream)`
 * returns a region with a new storage. Another installed copy uses the protocols instead.
 */
export const regionHook: unique symbol = Symbol('region');

/** Validates a tensor that a user may have put together. The region borrows its storage. */
export function regionOf(tensor: Tensor): Region {
  const { buffer, layout: given, dtype, readonly } = (isObject(tensor) ? tensor : {}) as Tensor;
  const layout = asLayout(given);
  if (layout === undefined || !isAnyDType(dtype)) {
    const message = `expected a view or { buffer, layout, dtype, readonly }, got ${describe(tensor)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const storage = storageOf(buffer);
  storage.check();
  const isReadonly = storage.readonly || Boolean(readonly);
  return checkRegion({ storage, layout, dtype: dtypeOf(dtype), readonly: isReadonly });
}

/** The tensor whose buffer owns a region's storage. */
export function tensorOf({ storage, layout, dtype, readonly }: Region): Tensor {
  storage.readonly ||= readonly;
  return { buffer: bufferOver(storage, true), layout, dtype, readonly: storage.readonly };
}
