/** A copy's options as numbers, because reading an object through N-API costs microseconds. */

import { newBytes } from '@strided/layout/internal';
import type { CopySettings, ScalarType } from '../contract.js';
import * as Setting from './generated/copy-settings.js';

const [FEWEST_REUSED, MOST_REUSED] = [2 ** 8, 2 ** 16];

let reused: Float64Array | undefined;

/** At least `length` numbers, which are valid until the next call. */
export function numbersFor(length: number): Float64Array {
  if (reused !== undefined && length <= reused.length) return reused;
  const numbers = new Float64Array(newBytes(8 * Math.max(length, FEWEST_REUSED)).buffer);
  if (length <= MOST_REUSED) reused = numbers;
  return numbers;
}

/** Writes a type from slot `at`, and gives the slot after it. */
export function writeScalarType(numbers: Float64Array, at: number, type: ScalarType): number {
  numbers[at] = type.code;
  numbers[at + 1] = type.bits;
  numbers[at + 2] = Number(type.swapped);
  return at + 3;
}

/** The slots that settings take. */
export function lengthOfSettings({ parts, conversion }: CopySettings): number {
  const factors = conversion ? conversion.scale.length + conversion.bias.length : 0;
  return Setting.LISTS + 2 * (parts?.length ?? 0) + factors;
}

/** Writes all but the stream from slot `start`, and gives the slot after them. */
export function writeSettings(
  numbers: Float64Array,
  start: number,
  { blocking, parts, conversion }: CopySettings,
): number {
  numbers[start + Setting.BLOCKING] = blocking === undefined ? -1 : Number(blocking);
  numbers[start + Setting.PARTS] = parts ? parts.length : -1;
  numbers[start + Setting.CONVERTS] = conversion ? 1 : 0;
  let at = start + Setting.LISTS;
  for (const [offset, size] of parts ?? []) {
    numbers[at++] = offset;
    numbers[at++] = size;
  }
  if (conversion) {
    writeScalarType(numbers, start + Setting.DST_TYPE, conversion.dst);
    writeScalarType(numbers, start + Setting.SRC_TYPE, conversion.src);
    numbers[start + Setting.AXIS] = conversion.axis;
    numbers[start + Setting.ROUNDS] = Number(conversion.rounds);
    numbers[start + Setting.SCALES] = conversion.scale.length;
    numbers[start + Setting.BIASES] = conversion.bias.length;
    for (const scale of conversion.scale) numbers[at++] = scale;
    for (const bias of conversion.bias) numbers[at++] = bias;
  }
  return at;
}

/** Settings alone, under the terms of {@link numbersFor}. */
export function encodeSettings(settings: CopySettings): Float64Array {
  const numbers = numbersFor(lengthOfSettings(settings));
  writeSettings(numbers, 0, settings);
  return numbers;
}
