/** The `pad` option of `stack`. */

import { storageOverArray } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import {
  checkedOptions,
  type DType,
  describe,
  extentsOf,
  isObject,
  newBytes,
  StridedError,
  trustedLayout,
  writeElement,
} from '@strided/layout/internal';
import { PAD_OPTIONS } from '../options.js';

/** The option, checked. With no `value`, all bytes are zero. */
export interface Padding {
  value: unknown;
  isAtStart: boolean;
}

/** Reads the option. */
export function paddingOf(pad: unknown): Padding | undefined {
  if (pad === undefined) return undefined;
  const { value, side = 'end' } =
    isObject(pad) && !Array.isArray(pad)
      ? (checkedOptions(pad as object, PAD_OPTIONS, 'options of pad') as Record<string, unknown>)
      : { value: null, side: null };
  if (side === 'end' || side === 'start') return { value, isAtStart: side === 'start' };
  const got = side === null ? describe(pad) : `the side ${describe(side)}`;
  throw new StridedError(
    'ERR_ARGUMENT',
    `pad must be { value, side: 'end' or 'start' }, got ${got}`,
  );
}

/** The padding's value, as an array with no axes. */
export function paddingItem({ value }: Padding, dtype: DType): Region {
  const bytes = newBytes(dtype.itemsize);
  if (value !== undefined) writeElement(dtype, new DataView(bytes.buffer), 0, value);
  const layout = trustedLayout([], [], dtype.itemsize, 0);
  return { storage: storageOverArray(bytes, bytes.length), layout, dtype, readonly: true };
}

/** The shape of a padded result: `out`'s, if that has room along every axis. */
export function paddedShape(least: readonly number[], out: Region | undefined): readonly number[] {
  const shape = out === undefined ? least : extentsOf(out.layout);
  const hasRoom =
    shape.length === least.length && shape.every((extent, axis) => extent >= least[axis]);
  return hasRoom ? shape : least;
}
