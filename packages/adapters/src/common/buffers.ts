/** Gives a typed array the kind of buffer that a framework needs, by way of a DLPack export. */

import type { StridedError, TypedArray } from '@strided/layout';
import { StridedMemoryView } from '@strided/memoryview';
import { type Copy, closing, mustCopy, tagOf } from './arguments.js';

/**
 * The same memory, at the start of a plain `ArrayBuffer` of its own, which holds the bytes even if
 * `array` is transferred. Memory that can shrink is copied, and so is all without the addon.
 */
export function rebased(array: TypedArray, copy: Copy): TypedArray {
  if (array.length === 0) return array.slice();
  return closing(StridedMemoryView.from(array), (view) => {
    let capsule: ReturnType<typeof view.__dlpack__>;
    try {
      // With `copy: true`, the array is a copy already.
      capsule = view.__dlpack__({ maxVersion: [1, 0], copy: copy ? undefined : copy });
    } catch (error) {
      if ((error as StridedError).code !== 'ERR_UNAVAILABLE') throw error;
      mustCopy(copy, 'ERR_UNAVAILABLE', 'only the addon can hand this memory over as it is');
      return view.toTypedArray({ copy: true });
    }
    return closing(StridedMemoryView.from(capsule), (held) => held.toTypedArray({ copy }));
  });
}

/** The same memory in a plain `ArrayBuffer`, for code that refuses a `SharedArrayBuffer`. */
export function unshared(array: TypedArray, copy: Copy): TypedArray {
  return tagOf(array.buffer) === 'SharedArrayBuffer' ? rebased(array, copy) : array;
}
