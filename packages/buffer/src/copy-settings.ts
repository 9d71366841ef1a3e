/** A copy's options, and their encoding as numbers; `crates/napi/src/settings.rs` has the format. */

import type { StreamArgument } from '@strided/native';

/** A real dtype, as DLPack numbers it. */
export interface ScalarType {
  code: number;
  bits: number;
  swapped: boolean;
}

/** `dst = src * scale + bias`, with a change of type. Empty lists mean a plain cast. */
export interface Conversion {
  dst: ScalarType;
  src: ScalarType;
  axis: number;
  scale: readonly number[];
  bias: readonly number[];
}

/** How to copy. */
export interface CopySettings {
  conversion?: Conversion;
  /** The parts of each item to write, when that is not all of it. */
  parts?: readonly (readonly [offset: number, size: number])[];
  stream?: StreamArgument;
  blocking?: boolean;
}

/** Room for all but the lists. */
const FIXED = 16;
const REUSED = 256;

let reused: Float64Array | undefined;

/** Encodes all but the stream. The result is valid until the next call. */
export function encodeSettings({ blocking, parts, conversion }: CopySettings): Float64Array {
  const lists = conversion ? conversion.scale.length + conversion.bias.length : 0;
  const length = FIXED + lists + 2 * (parts?.length ?? 0);
  reused ??= new Float64Array(REUSED);
  const numbers = length <= REUSED ? reused : new Float64Array(length);
  let at = 0;
  numbers[at++] = blocking === undefined ? -1 : Number(blocking);
  numbers[at++] = parts ? 1 : 0;
  if (parts) {
    numbers[at++] = parts.length;
    for (const part of parts) {
      numbers[at++] = part[0];
      numbers[at++] = part[1];
    }
  }
  numbers[at++] = conversion ? 1 : 0;
  if (conversion) {
    for (const { code, bits, swapped } of [conversion.dst, conversion.src]) {
      numbers[at++] = code;
      numbers[at++] = bits;
      numbers[at++] = Number(swapped);
    }
    numbers[at++] = conversion.axis;
    for (const list of [conversion.scale, conversion.bias]) {
      numbers[at++] = list.length;
      for (const entry of list) numbers[at++] = entry;
    }
  }
  return numbers;
}
