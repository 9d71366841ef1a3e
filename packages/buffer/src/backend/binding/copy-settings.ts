/** A copy's options as numbers, because reading an object through N-API costs microseconds. */

import type { CopySettings, ScalarType } from '../contract.js';
import * as Setting from './generated/copy-settings.js';

const REUSED_LENGTH = 256;

let reused: Float64Array | undefined;

function writeScalarType(numbers: Float64Array, at: number, type: ScalarType): void {
  numbers[at] = type.code;
  numbers[at + 1] = type.bits;
  numbers[at + 2] = Number(type.swapped);
}

/** Encodes all but the stream. The result is valid until the next call. */
export function encodeSettings({ blocking, parts, conversion }: CopySettings): Float64Array {
  const factors = conversion ? conversion.scale.length + conversion.bias.length : 0;
  const length = Setting.LISTS + 2 * (parts?.length ?? 0) + factors;
  reused ??= new Float64Array(REUSED_LENGTH);
  const numbers = length <= REUSED_LENGTH ? reused : new Float64Array(length);
  numbers[Setting.BLOCKING] = blocking === undefined ? -1 : Number(blocking);
  numbers[Setting.PARTS] = parts ? parts.length : -1;
  numbers[Setting.CONVERTS] = conversion ? 1 : 0;
  let at = Setting.LISTS;
  for (const [offset, size] of parts ?? []) {
    numbers[at++] = offset;
    numbers[at++] = size;
  }
  if (conversion) {
    writeScalarType(numbers, Setting.DST_TYPE, conversion.dst);
    writeScalarType(numbers, Setting.SRC_TYPE, conversion.src);
    numbers[Setting.AXIS] = conversion.axis;
    numbers[Setting.SCALES] = conversion.scale.length;
    numbers[Setting.BIASES] = conversion.bias.length;
    for (const scale of conversion.scale) numbers[at++] = scale;
    for (const bias of conversion.bias) numbers[at++] = bias;
  }
  return numbers;
}
