/** The steps between integers, float32 and float64. A 64-bit integer is two words, the low one first. */

import type { Chunk, Step } from './chunk.js';

/** A type that has a typed array of numbers. */
export type Plain = Exclude<keyof Chunk, 'memory' | 'clamped'>;

const WORD = 2 ** 32;

/** The engine's own conversion, which wraps integers and rounds to the nearest float. */
export function assign(dst: Plain, src: Plain): Step {
  return (to, from, count) => to[dst].set(from[src].subarray(0, count));
}

/** Reverses the bytes of each value. */
export function swapBytes(size: number): Step {
  return ({ uint8: to }, { uint8: from }, count) => {
    for (let at = 0; at < count * size; at++) to[at] = from[at ^ (size - 1)];
  };
}

/** From an integer of `size` bytes to 0 or 1. */
export function nonzero(size: number): Step {
  return ({ uint8: to }, { uint8: from }, count) => {
    for (let at = 0, byte = 0; at < count; at++) {
      let bits = 0;
      for (const end = byte + size; byte < end; byte++) bits |= from[byte];
      to[at] = bits === 0 ? 0 : 1;
    }
  };
}

/** From 32 bits to 64. */
export function extend(isSigned: boolean): Step {
  return ({ int32: to }, { int32: from }, count) => {
    for (let at = 0; at < count; at++) {
      to[2 * at] = from[at];
      to[2 * at + 1] = isSigned ? from[at] >> 31 : 0;
    }
  };
}

/** From 64 bits to 32. */
export const lowWords: Step = ({ int32: to }, { int32: from }, count) => {
  for (let at = 0; at < count; at++) to[at] = from[2 * at];
};

/**
 * From a 64-bit integer to the nearest float64. With `toOdd`, one that float64 cannot hold is
 * truncated and made odd, so that rounding it again to far fewer bits is as good as rounding once.
 */
export function longToFloat64(isSigned: boolean, toOdd: boolean): Step {
  const LOST = 2 ** 11 - 1;
  return ({ float64: to }, { int32: from }, count) => {
    for (let at = 0; at < count; at++) {
      const high = isSigned ? from[2 * at + 1] : from[2 * at + 1] >>> 0;
      let low = from[2 * at];
      if (toOdd && (high >= 2 ** 21 || high < -(2 ** 21)))
        low = (low | ((low & LOST) + LOST)) & ~LOST;
      to[at] = high * WORD + (low >>> 0);
    }
  };
}

/** From float64 to float32, truncated and made odd if inexact, for the same reason. */
export const float64ToOdd: Step = ({ float32: to, int32: bits }, { float64: from }, count) => {
  for (let at = 0; at < count; at++) {
    to[at] = from[at];
    const excess = Math.abs(to[at]) - Math.abs(from[at]);
    if (excess > 0) bits[at] = (bits[at] - 1) | 1;
    else if (excess < 0) bits[at] |= 1;
  }
};

/** From float64 to the nearest whole float64, with ties to even. */
export const roundToEven: Step = ({ float64: to }, { float64: from }, count) => {
  for (let at = 0; at < count; at++) {
    const value = from[at];
    // Floats from 2^52 are a whole number apart, so adding that rounds.
    const anchor = value < 0 ? -(2 ** 52) : 2 ** 52;
    to[at] = Math.abs(value) < 2 ** 52 ? value + anchor - anchor : value;
  }
};

/** From float64 to a 32-bit integer within these limits. NaN gives 0. */
export function saturate(lowest: number, highest: number): Step {
  return ({ int32: to }, { float64: from }, count) => {
    for (let at = 0; at < count; at++) {
      const value = from[at];
      to[at] = Math.min(Math.max(value, lowest), highest);
    }
  };
}

/** From float32 to the nearest uint8, which is what a clamped array does. */
export const roundToUint8: Step = ({ clamped: to }, { float32: from }, count) => {
  for (let at = 0; at < count; at++) to[at] = from[at];
};

/** The same, truncated. */
export const truncateToUint8: Step = ({ clamped: to }, { float32: from }, count) => {
  for (let at = 0; at < count; at++) to[at] = Math.trunc(from[at]);
};

/** From float64 to a 64-bit integer, with the rules of `saturate`. */
export function saturateLong(isSigned: boolean): Step {
  const [lowest, beyond] = isSigned ? [-(2 ** 63), 2 ** 63] : [0, 2 ** 64];
  return ({ int32: to }, { float64: from }, count) => {
    for (let at = 0; at < count; at++) {
      const value = Math.max(Math.trunc(from[at]), lowest);
      to[2 * at] = value >= beyond ? -1 : value;
      to[2 * at + 1] = value >= beyond ? beyond / WORD - 1 : Math.floor(value / WORD);
    }
  };
}

/** From float64 to 0 or 1. NaN is true. */
export const float64ToBool: Step = ({ uint8: to }, { float64: from }, count) => {
  for (let at = 0; at < count; at++) to[at] = from[at] === 0 ? 0 : 1;
};

/** Multiplies, rounds, and then adds, in float32. */
export const affine32: Step = ({ float32: to }, { float32: from }, count, terms) => {
  const { scales, biases, step } = terms;
  if (step === 0) {
    const [scale, bias] = [Math.fround(scales[0]), Math.fround(biases[0])];
    for (let at = 0; at < count; at++) to[at] = Math.fround(from[at] * scale) + bias;
  } else {
    for (let at = 0; at < count; at++)
      to[at] = Math.fround(from[at] * Math.fround(scales[at])) + Math.fround(biases[at]);
  }
};

/** The same in float64. */
export const affine64: Step = ({ float64: to }, { float64: from }, count, terms) => {
  const { scales, biases, step } = terms;
  for (let at = 0, term = 0; at < count; at++, term += step)
    to[at] = from[at] * scales[term] + biases[term];
};
