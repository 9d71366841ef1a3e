import { type Minifloat, minifloat, type Specials } from './minifloat.js';
import type { TypedArrayType } from './types.js';

/** What sort of value a scalar holds. A handle is DLPack's opaque pointer-sized value. */
export type ScalarKind = 'bool' | 'int' | 'uint' | 'float' | 'complex' | 'handle';

/** One lane of a numeric dtype. */
export interface Scalar {
  readonly name: string;
  readonly kind: ScalarKind;
  /** DLPack's type code. */
  readonly code: number;
  /** The width, which covers both halves of a complex number. */
  readonly bits: number;
  /** Set for floats that `DataView` cannot read. */
  readonly format: Minifloat | null;
  /** Each half of a complex number. */
  readonly part: Scalar | null;
  /** NumPy's kind letter, or `V` for a type that NumPy lacks. */
  readonly letter: string;
}

const SMALL_FLOATS: readonly [string, code: number, number, number, bias: number, Specials][] = [
  ['float16', 2, 5, 10, 15, 'ieee'],
  ['bfloat16', 4, 8, 7, 127, 'ieee'],
  ['float8_e3m4', 7, 3, 4, 3, 'ieee'],
  ['float8_e4m3', 8, 4, 3, 7, 'ieee'],
  ['float8_e4m3b11fnuz', 9, 4, 3, 11, 'fnuz'],
  ['float8_e4m3fn', 10, 4, 3, 7, 'fn'],
  ['float8_e4m3fnuz', 11, 4, 3, 8, 'fnuz'],
  ['float8_e5m2', 12, 5, 2, 15, 'ieee'],
  ['float8_e5m2fnuz', 13, 5, 2, 16, 'fnuz'],
  ['float8_e8m0fnu', 14, 8, 0, 127, 'scale'],
  ['float6_e2m3fn', 15, 2, 3, 1, 'finite'],
  ['float6_e3m2fn', 16, 3, 2, 3, 'finite'],
  ['float4_e2m1fn', 17, 2, 1, 1, 'finite'],
];

function buildScalars(): Map<string, Scalar> {
  const table = new Map<string, Scalar>();
  const add = (
    name: string,
    kind: ScalarKind,
    code: number,
    bits: number,
    letter: string,
    format: Minifloat | null = null,
    part: Scalar | null = null,
  ) => table.set(name, { name, kind, code, bits, format, part, letter });

  add('bool', 'bool', 6, 8, 'b');
  for (const bits of [1, 2, 4, 8, 16, 32, 64]) {
    add(`int${bits}`, 'int', 0, bits, bits < 8 ? 'V' : 'i');
    add(`uint${bits}`, 'uint', 1, bits, bits < 8 ? 'V' : 'u');
    if (bits >= 8) add(`handle${bits}`, 'handle', 3, bits, 'V');
    if (bits >= 32) add(`float${bits}`, 'float', 2, bits, 'f');
  }
  for (const [name, code, exponentBits, mantissaBits, bias, specials] of SMALL_FLOATS) {
    const bits = exponentBits + mantissaBits + (specials === 'scale' ? 0 : 1);
    const format = minifloat(exponentBits, mantissaBits, bias, specials);
    add(name, 'float', code, bits, code === 2 ? 'f' : 'V', format);
  }
  add('bcomplex32', 'complex', 18, 32, 'V', null, table.get('bfloat16'));
  add('complex32', 'complex', 5, 32, 'V', null, table.get('float16'));
  add('complex64', 'complex', 5, 64, 'c', null, table.get('float32'));
  add('complex128', 'complex', 5, 128, 'c', null, table.get('float64'));
  return table;
}

let scalars: Map<string, Scalar> | undefined;

/** Every scalar by name. */
export function scalarTable(): ReadonlyMap<string, Scalar> {
  scalars ??= buildScalars();
  return scalars;
}

/** The typed array for a scalar: its own if it has one and is not swapped, else its raw bits. */
export function arrayTypeOf(scalar: Scalar, swapped: boolean): TypedArrayType {
  const { kind, bits } = scalar.part ?? scalar;
  const signed = kind === 'int' && !swapped;
  const float = kind === 'float' && !swapped;
  if (bits === 64) return float ? Float64Array : signed ? BigInt64Array : BigUint64Array;
  if (bits === 32) return float ? Float32Array : signed ? Int32Array : Uint32Array;
  if (bits === 16) return signed ? Int16Array : Uint16Array;
  return signed && bits === 8 ? Int8Array : Uint8Array;
}
