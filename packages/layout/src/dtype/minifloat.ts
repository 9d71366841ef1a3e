/**
 * Where a format keeps its special values.
 * - `ieee`: infinities and NaNs have the top exponent.
 * - `fn`: no infinity; NaN has every exponent and mantissa bit set.
 * - `fnuz`: no infinity and no -0, whose pattern is the NaN.
 * - `finite`: neither infinity nor NaN, so large values saturate.
 * - `scale`: an unsigned power of two; no zero, and NaN has every bit set.
 */
export type Specials = 'ieee' | 'fn' | 'fnuz' | 'finite' | 'scale';

/** A binary floating-point format of at most 16 bits. */
export interface Minifloat {
  readonly mantissaBits: number;
  readonly bias: number;
  readonly specials: Specials;
  /** The bit above the magnitude. */
  readonly signBit: number;
  /** The pattern of the largest finite magnitude. */
  readonly largest: number;
}

/** Describes a format. */
export function minifloat(
  exponentBits: number,
  mantissaBits: number,
  bias: number,
  specials: Specials,
): Minifloat {
  const signBit = 1 << (exponentBits + mantissaBits);
  const reserved = { ieee: 1 << mantissaBits, fn: 1, fnuz: 0, finite: 0, scale: 1 }[specials];
  return { mantissaBits, bias, specials, signBit, largest: signBit - 1 - reserved };
}

// Exponents go through a double's own bits: Math.pow and Math.log2 are slow, and not promised exact.
const double = /* @__PURE__ */ new DataView(/* @__PURE__ */ new ArrayBuffer(8));

function powerOfTwo(exponent: number): number {
  double.setUint32(0, (exponent + 1023) << 20);
  double.setUint32(4, 0);
  return double.getFloat64(0);
}

/** The exact value of a bit pattern. */
export function decodeMinifloat(format: Minifloat, bits: number): number {
  const { mantissaBits, bias, specials, signBit, largest } = format;
  const magnitude = bits & (signBit - 1);
  const sign = bits & signBit ? -1 : 1;
  if (magnitude > largest) {
    return specials === 'ieee' && magnitude === largest + 1 ? sign * Infinity : Number.NaN;
  }
  if (specials === 'scale') return powerOfTwo(magnitude - bias);
  if (specials === 'fnuz' && bits === signBit) return Number.NaN;
  const exponent = Math.max(magnitude >> mantissaBits, 1);
  const significand = magnitude - ((exponent - 1) << mantissaBits);
  return sign * significand * powerOfTwo(exponent - bias - mantissaBits);
}

function nanOf({ mantissaBits, specials, signBit, largest }: Minifloat): number {
  if (specials === 'ieee') return largest + 1 + (1 << (mantissaBits - 1));
  return specials === 'fnuz' ? signBit : signBit - 1;
}

/** The nearest bit pattern, ties to even, rounded once from the double. */
export function encodeMinifloat(format: Minifloat, value: number): number {
  const { mantissaBits, bias, specials, signBit, largest } = format;
  if (Number.isNaN(value) || (specials === 'scale' && value <= 0)) return nanOf(format);
  double.setFloat64(0, value);
  const top = double.getUint16(0);
  const sign = top & 0x8000 ? signBit : 0;
  // Clamped below to where subnormals live, and above to where every format has overflowed.
  const lowest = specials === 'scale' ? -bias : 1 - bias;
  const exponent = Math.min(Math.max(((top >> 4) & 0x7ff) - 1023, lowest), 256);
  const scaled = Math.abs(value) * powerOfTwo(mantissaBits - exponent);
  // Doubles from 2^52 are a whole number apart, so this addition rounds to the nearest even integer.
  const significand = scaled + 2 ** 52 - 2 ** 52;
  // A significand that rounded up to the next power of two carries into the exponent.
  const magnitude = Math.max(((exponent + bias - 1) << mantissaBits) + significand, 0);
  if (magnitude <= largest) return magnitude === 0 && specials === 'fnuz' ? 0 : sign | magnitude;
  if (specials === 'finite') return sign | largest;
  return specials === 'fnuz' ? signBit : sign | (largest + 1);
}
