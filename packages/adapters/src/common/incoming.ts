/** Views the memory of a framework's array. */

import { StridedError } from '@strided/layout';
import { type Shaping, StridedMemoryView } from '@strided/memoryview';
import { type Copy, closing, describe, mustCopy } from './arguments.js';

/** A typed array, or a framework's imitation of one. */
export interface Window {
  buffer: ArrayBufferLike;
  byteOffset: number;
  byteLength: number;
}

/** Whether `data` keeps its elements in an `ArrayBuffer`. */
export function isWindow(data: unknown): data is Window {
  const window = data as Partial<Window> | undefined;
  return typeof window?.byteOffset === 'number' && typeof window.buffer === 'object';
}

/** An owner of `data`, or of a dense copy if `copy` is true. */
export function viewOf<D extends string>(
  data: Window,
  shaping: Shaping,
  copy?: Copy,
): StridedMemoryView<D> {
  const { buffer, byteOffset, byteLength } = data;
  const bytes = ArrayBuffer.isView(data) ? data : new Uint8Array(buffer, byteOffset, byteLength);
  const view = StridedMemoryView.fromTypedArray(bytes, shaping) as StridedMemoryView<D>;
  return copy === true ? (closing(view, () => view.copy()) as StridedMemoryView<D>) : view;
}

/**
 * Like {@link viewOf}, for data that had to be copied out of a framework's array. A write would not
 * reach that array, so the view is read-only unless a copy was asked for.
 */
export function viewOfCopy<D extends string>(
  data: Window,
  shaping: Shaping,
  copy: Copy,
): StridedMemoryView<D> {
  return viewOf(data, { ...shaping, readonly: true }, copy);
}

/** `copied`, or in its place a read-only owner, for the reason that {@link viewOfCopy} gives. */
export function guarded<D extends string>(
  copied: StridedMemoryView<D>,
  isAskedFor: boolean,
): StridedMemoryView<D> {
  if (isAskedFor) return copied;
  return closing(copied, ({ buffer, layout, dtype }) =>
    StridedMemoryView.fromBuffer(buffer, { layout, dtype, readonly: true }),
  ) as StridedMemoryView<D>;
}

/** Like {@link viewOf}, for a plain array of numbers, which is copied to float64. */
export function viewOfNumbers<D extends string>(
  data: unknown,
  shaping: Shaping,
  copy: Copy,
): StridedMemoryView<D> {
  const remedy = 'put the values in a typed array';
  if (!Array.isArray(data)) {
    const message = `data that is ${describe(data)} has no strided form; ${remedy}`;
    throw new StridedError('ERR_DTYPE', message);
  }
  const at = data.findIndex((value) => typeof value !== 'number');
  if (at !== -1) {
    const message = `element ${at} is ${describe(data[at])}, but strings and objects have no strided form; ${remedy}`;
    throw new StridedError('ERR_DTYPE', message);
  }
  mustCopy(copy, 'ERR_DTYPE', 'a plain array has no memory to share');
  return viewOfCopy(Float64Array.from(data), { ...shaping, dtype: 'float64' }, copy);
}
