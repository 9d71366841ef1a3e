/** The dtypes of safetensors. Its shapes count values, where Strided's count whole bytes of them. */

import { type DType, dtype as dtypeOf, nativeOrderOf } from '@strided/layout/internal';

/** Each name's scalar, and how many of those make one element. */
const TYPES = /* @__PURE__ */ new Map<string, [scalar: string, lanes: number]>([
  ['BOOL', ['bool', 1]],
  ['U8', ['uint8', 1]],
  ['I8', ['int8', 1]],
  ['U16', ['uint16', 1]],
  ['I16', ['int16', 1]],
  ['U32', ['uint32', 1]],
  ['I32', ['int32', 1]],
  ['U64', ['uint64', 1]],
  ['I64', ['int64', 1]],
  ['F16', ['float16', 1]],
  ['BF16', ['bfloat16', 1]],
  ['F32', ['float32', 1]],
  ['F64', ['float64', 1]],
  ['C64', ['complex64', 1]],
  ['F8_E4M3', ['float8_e4m3fn', 1]],
  ['F8_E4M3FNUZ', ['float8_e4m3fnuz', 1]],
  ['F8_E5M2', ['float8_e5m2', 1]],
  ['F8_E5M2FNUZ', ['float8_e5m2fnuz', 1]],
  ['F8_E8M0', ['float8_e8m0fnu', 1]],
  ['F4', ['float4_e2m1fn', 2]],
  ['F6_E2M3', ['float6_e2m3fn', 4]],
  ['F6_E3M2', ['float6_e3m2fn', 4]],
]);

/** The dtype of a name in a header. */
export function dtypeNamed(name: unknown): DType | undefined {
  const [scalar, lanes] = TYPES.get(name as string) ?? [];
  return scalar === undefined ? undefined : dtypeOf(lanes === 1 ? scalar : `${scalar}_x${lanes}`);
}

/** The name of a dtype, in either byte order. */
export function nameOf(dtype: DType): string | undefined {
  const native = nativeOrderOf(dtype);
  for (const name of TYPES.keys()) if (dtypeNamed(name) === native) return name;
  return undefined;
}
