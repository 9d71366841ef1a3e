/** PyTorch's names for dtypes, and for the storages that have them. */

import { dtype as dtypeOf } from '@strided/layout/internal';
import type { TensorInfo } from '../types.js';

/** Those that Strided names alike. */
const ALIKE =
  /^(bool|u?int(8|16|32|64)|float(16|32|64)|bfloat16|b?complex32|complex(64|128)|float8_(e4m3fn|e4m3fnuz|e5m2|e5m2fnuz|e8m0fnu)|float4_e2m1fn_x2)$/;

/** Those that Strided lacks, by the bytes in an item. */
const OPAQUE: [RegExp, number][] = [
  [/^(u?int[1-7]|bits(8|1x8|2x4|4x2)|float8_e5m3fnu|qu?int8|quint(4x2|2x4))$/, 1],
  [/^bits16$/, 2],
  [/^qint32$/, 4],
];

const STORAGES: Record<string, string> = {
  Bool: 'bool',
  Byte: 'uint8',
  Char: 'int8',
  Short: 'int16',
  Int: 'int32',
  Long: 'int64',
  Half: 'float16',
  BFloat16: 'bfloat16',
  Float: 'float32',
  Double: 'float64',
  ComplexFloat: 'complex64',
  ComplexDouble: 'complex128',
  QInt8: 'qint8',
  QUInt8: 'quint8',
  QInt32: 'qint32',
  QUInt4x2: 'quint4x2',
  QUInt2x4: 'quint2x4',
  Untyped: 'uint8',
};

/** A dtype, with PyTorch's name for it if it is opaque. */
export type Type = Pick<TensorInfo, 'dtype' | 'storedAs'>;

/** The type of a name such as `torch.float32`. */
export function typeNamed(name: string): Type | undefined {
  const [, own = ''] = /^torch\.(\w{1,32})$/.exec(name) ?? [];
  if (ALIKE.test(own)) return { dtype: dtypeOf(own) };
  const [, bytes] = OPAQUE.find(([pattern]) => pattern.test(own)) ?? [];
  return bytes === undefined ? undefined : { dtype: dtypeOf(`V${bytes}`), storedAs: name };
}

/** The type of the items in a class such as `torch.FloatStorage`. */
export function typeOfStorage(name: string): Type | undefined {
  const [, kind = ''] = /^torch\.(?:cuda\.|storage\.)?(\w{1,32})Storage$/.exec(name) ?? [];
  return Object.hasOwn(STORAGES, kind) ? typeNamed(`torch.${STORAGES[kind]}`) : undefined;
}
