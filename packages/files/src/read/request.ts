/** What a program asks of one tensor. */

import {
  checkedSignal,
  type DType,
  describe,
  dtype as dtypeOf,
  StridedError,
} from '@strided/layout/internal';
import { checkedProgress } from '../progress.js';
import type { AsyncGetOptions } from '../types.js';

/** The options of a read, once they have been checked. */
export interface Request extends AsyncGetOptions {
  dtype?: DType;
}

function checkedRows(rows: unknown): Request['rows'] {
  if (rows === undefined) return undefined;
  if (Array.isArray(rows) && rows.length === 2 && [...rows].every(Number.isSafeInteger))
    return [rows[0], rows[1]];
  throw new StridedError(
    'ERR_ARGUMENT',
    `rows must be two integers, [start, stop], got ${describe(rows)}`,
  );
}

/** Checks the values of options whose keys are known. */
export function requestOf(options: AsyncGetOptions): Request {
  const { dtype, rows, memoryResource, stream, signal, onProgress } = options;
  return {
    dtype: dtype === undefined ? undefined : dtypeOf(dtype),
    rows: checkedRows(rows),
    memoryResource,
    stream,
    signal: checkedSignal(signal),
    onProgress: checkedProgress(onProgress),
  };
}

/** Throws unless a tensor of that shape has those rows. */
export function checkRows([start, stop]: readonly number[], shape: readonly number[]): void {
  if (start >= 0 && start <= stop && stop <= shape[0]) return;
  const range = shape.length === 0 ? 'it has no rows' : `use 0 <= start <= stop <= ${shape[0]}`;
  throw new StridedError(
    'ERR_BOUNDS',
    `rows [${start}, ${stop}] are outside a tensor of shape ${describe(shape)}; ${range}`,
  );
}
