/** Everything in the package, for its siblings. Only the names in `index.ts` are stable. */

export {
  checkedFlag,
  checkedInteger,
  checkedOptions,
  checkedUint64,
  MAX_NDIM,
  normalizeAxis,
} from './checks.js';
export { describe } from './describe.js';
export { type Descr, descrOf, dtypeFromInterface } from './dtype/descr.js';
export {
  type DLPackType,
  DType,
  type DTypeKind,
  dlpackTypeOf,
  type Field,
  typedArrayTypeOf,
} from './dtype/dtype.js';
export { readElement, writeElement } from './dtype/elements.js';
export { dtypeFromDLPack, dtypeOfTypedArray, nativeOrderOf } from './dtype/named.js';
export { dtype } from './dtype/parse.js';
export type {
  Complex,
  DTypeLike,
  DTypeName,
  DTypeNameOf,
  DTypeNameOfArray,
  ElementValue,
  FieldTuple,
  RecordSpec,
  TypedArray,
  TypedArrayOf,
  TypedArrayType,
  ValueOf,
} from './dtype/types.js';
export { type ErrorCode, StridedError } from './errors.js';
export {
  byteOffsetOf,
  byteStridesOf,
  endByteOf,
  extentsOf,
  fitsWithin,
  hasElementStrides,
  isBroadcast,
  startByteOf,
  trustedLayout,
} from './layout/access.js';
export type { Order } from './layout/geometry.js';
export type { MaxItemsizeOptions, RepackOptions } from './layout/repack.js';
export type { FlattenOptions } from './layout/reshape.js';
export { type Index, Slice, slice } from './layout/slice.js';
export { StridedLayout } from './layout/strided-layout.js';
