import * as Code from '../generated/type-code.js';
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
  ['float16', Code.FLOAT, 5, 10, 15, 'ieee'],
  ['bfloat16', Code.BFLOAT, 8, 7, 127, 'ieee'],
  ['float8_e3m4', Code.FLOAT8_E3M4, 3, 4, 3, 'ieee'],
  ['float8_e4m3', Code.FLOAT8_E4M3, 4, 3, 7, 'ieee'],
  ['float8_e4m3b11fnuz', Code.FLOAT8_E4M3B11FNUZ, 4, 3, 11, 'fnuz'],
  ['float8_e4m3fn', Code.FLOAT8_E4M3FN, 4, 3, 7, 'fn'],
  ['float8_e4m3fnuz', Code.FLOAT8_E4M3FNUZ, 4, 3, 8, 'fnuz'],
  ['float8_e5m2', Code.FLOAT8_E5M2, 5, 2, 15, 'ieee'],
  ['float8_e5m2fnuz', Code.FLOAT8_E5M2FNUZ, 5, 2, 16, 'fnuz'],
  ['float8_e8m0fnu', Code.FLOAT8_E8M0FNU, 8, 0, 127, 'scale'],
  ['float6_e2m3fn', Code.FLOAT6_E2M3FN, 2, 3, 1, 'finite'],
  ['float6_e3m2fn', Code.FLOAT6_E3M2FN, 3, 2, 3, 'finite'],
  ['float4_e2m1fn', Code.FLOAT4_E2M1FN, 2, 1, 1, 'finite'],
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

  add('bool', 'bool', Code.BOOL, 8, 'b');
  for (const bits of [1, 2, 4, 8, 16, 32, 64]) {
    add(`int${bits}`, 'int', Code.INT, bits, bits < 8 ? 'V' : 'i');
    add(`uint${bits}`, 'uint', Code.UINT, bits, bits < 8 ? 'V' : 'u');
    if (bits >= 8) add(`handle${bits}`, 'handle', Code.OPAQUE_HANDLE, bits, 'V');
    if (bits >= 32) add(`float${bits}`, 'float', Code.FLOAT, bits, 'f');
  }
  for (const [name, code, exponentBits, mantissaBits, bias, specials] of SMALL_FLOATS) {
    const bits = exponentBits + mantissaBits + (specials === 'scale' ? 0 : 1);
    const format = minifloat(exponentBits, mantissaBits, bias, specials);
    add(name, 'float', code, bits, code === Code.FLOAT ? 'f' : 'V', format);
  }
  add('bcomplex32', 'complex', Code.BCOMPLEX, 32, 'V', null, table.get('bfloat16'));
  add('complex32', 'complex', Code.COMPLEX, 32, 'V', null, table.get('float16'));
  add('complex64', 'complex', Code.COMPLEX, 64, 'c', null, table.get('float32'));
  add('complex128', 'complex', Code.COMPLEX, 128, 'c', null, table.get('float64'));
  return table;
}

let scalars: Map<string, Scalar> | undefined;

/** Every scalar by name. */
export function scalarTable(): ReadonlyMap<string, Scalar> {
  scalars ??= buildScalars();
  return scalars;
}

/** The scalar with this DLPack code and width, if there is one. */
export function scalarOfDLPack(code: number, bits: number): Scalar | undefined {
  for (const scalar of scalarTable().values()) {
    if (scalar.code === code && scalar.bits === bits) return scalar;
  }
  return undefined;
}

/** The typed array for a scalar: its own if it has one, else its raw bits. */
export function arrayTypeOf(scalar: Scalar): TypedArrayType {
  const { kind, bits } = scalar.part ?? scalar;
  const signed = kind === 'int';
  const float = kind === 'float';
  if (bits === 64) return float ? Float64Array : signed ? BigInt64Array : BigUint64Array;
  if (bits === 32) return float ? Float32Array : signed ? Int32Array : Uint32Array;
  if (bits === 16) return signed ? Int16Array : Uint16Array;
  return signed && bits === 8 ? Int8Array : Uint8Array;
}
