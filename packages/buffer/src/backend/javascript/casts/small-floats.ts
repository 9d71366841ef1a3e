/** The steps between float32 and narrower floats. They work on bits, to keep the sign of a NaN. */

import { decodeMinifloat, encodeMinifloat, type Minifloat } from '@strided/layout/internal';
import type { Step } from './chunk.js';

const SIGN = 1 << 31;
const INFINITY = 0x7f80_0000;
const NAN = 0x7fc0_0000;

/** The difference between the exponents' biases in float32 and float16, in float32's place. */
const REBIAS = (127 - 15) << 23;

/** A NaN keeps its payload and becomes quiet, as it does in hardware. */
export const widenFloat16: Step = ({ int32: to, float32: floats }, { uint16: from }, count) => {
  for (let at = 0; at < count; at++) {
    const magnitude = from[at] & 0x7fff;
    if (magnitude < 0x400) floats[at] = magnitude * 2 ** -24;
    else if (magnitude < 0x7c00) to[at] = (magnitude << 13) + REBIAS;
    else to[at] = magnitude === 0x7c00 ? INFINITY : NAN | (magnitude << 13);
    to[at] |= (from[at] << 16) & SIGN;
  }
};

/** Rounds to nearest, with ties to even. */
export const narrowToFloat16: Step = ({ uint16: to }, { int32: from, float32: floats }, count) => {
  for (let at = 0; at < count; at++) {
    const magnitude = from[at] & ~SIGN;
    let half: number;
    if (magnitude > INFINITY) half = 0x7e00 | ((magnitude >> 13) & 0x3ff);
    else if (magnitude < REBIAS + (1 << 23))
      half = Math.abs(floats[at]) * 2 ** 24 + 2 ** 52 - 2 ** 52;
    else half = Math.min((magnitude - REBIAS + 0xfff + ((magnitude >> 13) & 1)) >> 13, 0x7c00);
    to[at] = ((from[at] >> 16) & 0x8000) | half;
  }
};

/** A bfloat16 is the high half of a float32. */
export const widenBfloat16: Step = ({ int32: to }, { uint16: from }, count) => {
  for (let at = 0; at < count; at++) to[at] = from[at] << 16;
};

/** Rounds to nearest, with ties to even. */
export const narrowToBfloat16: Step = ({ uint16: to }, { int32: from }, count) => {
  for (let at = 0; at < count; at++) {
    const bits = from[at];
    const isNan = (bits & ~SIGN) > INFINITY;
    to[at] = (isNan ? (bits & SIGN) | NAN : bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
  }
};

/** From an 8-bit float. */
export function widenFloat8(format: Minifloat): Step {
  const bits = new Int32Array(256);
  const values = new Float32Array(bits.buffer);
  for (let byte = 0; byte < 256; byte++) {
    values[byte] = decodeMinifloat(format, byte);
    if (Number.isNaN(values[byte])) bits[byte] = byte & format.signBit ? SIGN | NAN : NAN;
  }
  return ({ int32: to }, { uint8: from }, count) => {
    for (let at = 0; at < count; at++) to[at] = bits[from[at]];
  };
}

/** To an 8-bit float. */
export function narrowToFloat8(format: Minifloat): Step {
  return ({ uint8: to }, { int32: bits, float32: from }, count) => {
    for (let at = 0; at < count; at++) {
      const isNegativeNan = bits[at] < 0 && Number.isNaN(from[at]);
      to[at] = encodeMinifloat(format, from[at]) | (isNegativeNan ? format.signBit : 0);
    }
  };
}
