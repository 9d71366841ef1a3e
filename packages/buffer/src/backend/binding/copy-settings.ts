/** A copy's options as numbers, because reading an object through N-API costs microseconds. */

import type { CopySettings, ScalarType } from '../contract.js';
import * as Setting from './generated/copy-settings.js';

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
