/** Tells a program how far a call has come. */

import { describe, StridedError } from '@strided/layout/internal';
import type { OnProgress } from './types.js';

/** What goes straight between an array and a disk between two reports, or two looks at a signal. */
export const WATCHED_BYTES = 2 ** 25;

/** An `onProgress` option. */
export function checkedProgress(onProgress: OnProgress | undefined): OnProgress | undefined {
  if (onProgress === undefined || typeof onProgress === 'function') return onProgress;
  throw new StridedError(
    'ERR_ARGUMENT',
    `onProgress must be a function, got ${describe(onProgress)}`,
  );
}

/** Takes the bytes that have been moved since its last call. */
export type Tally = (bytes: number) => void;

/** Adds bytes up towards `total`, for `onProgress`. With none to move, it reports that at once. */
export function tallyFor(total: number, onProgress: OnProgress | undefined): Tally | undefined {
  if (onProgress === undefined) return undefined;
  let loaded = 0;
  if (total === 0) onProgress({ loaded, total });
  return (bytes) => {
    loaded += bytes;
    if (bytes > 0) onProgress({ loaded, total });
  };
}
