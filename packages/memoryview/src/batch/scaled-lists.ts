/** Refuses a list's value that scaling or rounding takes out of the result's range, where a cast would saturate. */

import type { Region } from '@strided/buffer/internal/transfer';
import { gather } from '@strided/buffer/internal/transfer';
import {
  type DType,
  extentsOf,
  normalizeAxis,
  readElement,
  StridedError,
} from '@strided/layout/internal';
import { isTime } from '../convert.js';
import type { Into } from '../types.js';

/** Whether the elements are single whole numbers. */
export function isIntegral(dtype: DType): boolean {
  return dtype.lanes === 1 && (dtype.kind === 'int' || dtype.kind === 'uint' || isTime(dtype));
}

/** Checks a list that goes to position `start` of the result, whose last axes are the list's. */
export function checkScaledList(
  list: Region,
  start: readonly number[],
  dtype: DType,
  { scale = 1, bias = 0, scaleAxis = 0, round }: Into,
): void {
  const count = 2 ** (8 * dtype.itemsize);
  const least = dtype.kind === 'uint' ? 0 : -count / 2;
  const axis = normalizeAxis(scaleAxis, start.length);
  const shape = [1, ...extentsOf(list.layout)].slice(-start.length);
  const run = shape.slice(axis + 1).reduce((product, extent) => product * extent, 1);
  const factor = (factors: number | ArrayLike<number>, at: number): number =>
    typeof factors === 'number'
      ? factors
      : factors[start[axis] + (Math.floor(at / run) % shape[axis])];
  const data = new DataView(gather(list));
  for (let at = 0; at < list.layout.volume; at++) {
    const value = readElement(list.dtype, data, at * list.dtype.itemsize);
    const scaled = Number(value) * factor(scale, at) + factor(bias, at);
    const whole = round === 'nearest' ? Math.round(scaled) : Math.trunc(scaled);
    if (whole >= least && whole < least + count) continue;
    const change = whole === Number(value) ? '' : `, which becomes ${whole},`;
    throw new StridedError(
      Number.isNaN(whole) ? 'ERR_ARGUMENT' : 'ERR_OVERFLOW',
      `a list's ${value}${change} does not fit ${dtype}; choose a wider dtype, or ` +
        'pass fromArray(list), whose cast saturates',
    );
  }
}
