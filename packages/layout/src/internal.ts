/** Everything in the package, for its siblings. Only the names in `index.ts` are stable. */

export { addressArgument, booleanOption, isObject, sizeArgument } from './arguments.js';
export { newBytes } from './bytes.js';
export {
  checkedInteger,
  checkedShape,
  normalizeAxis,
} from './checks.js';
export { DESCRIPTION, describe, messageOf } from './describe.js';
export { type Descr, descrOf, dtypeFromInterface } from './dtype/descr.js';
export {
  type DLPackType,
  DType,
  type DTypeKind,
  type DTypeLike,
  type DTypeNameOf,
  type DTypeOption,
  dlpackTypeOf,
  type Field,
  type FieldTuple,
  isAnyDType,
  type RecordSpec,
  realScalarOf,
  typedArrayTypeOf,
} from './dtype/dtype.js';
export { decodeMinifloat, encodeMinifloat, type Minifloat } from './dtype/minifloat.js';
export { dtypeFromDLPack, dtypeOfTypedArray } from './dtype/named.js';
export { partsOf } from './dtype/padding.js';
export { dtype } from './dtype/parse.js';
export { readElement } from './dtype/read.js';
export { scalarOfDLPack } from './dtype/scalars.js';
export { charactersIn } from './dtype/text.js';
export type {
  Complex,
  DTypeName,
  DTypeNameOfArray,
  ElementValue,
  TypedArray,
  TypedArrayOf,
  TypedArrayType,
  ValueOf,
} from './dtype/types.js';
export { nativeOrderOf } from './dtype/typestr.js';
export { writeElement } from './dtype/write.js';
export { StridedError } from './errors.js';
export type { ErrorCode } from './generated/error-code.js';
export { MAX_AXES } from './generated/limits.js';
export { CLASS_MARK, classOfOtherCopy, markClass, newClassMark } from './installed-copies.js';
export {
  byteOffsetOf,
  byteStridesOf,
  endByteOf,
  extentsOf,
  fitsWithin,
  startByteOf,
  trustedLayout,
} from './layout/access.js';
export type { Order } from './layout/geometry.js';
export { piecesOf } from './layout/pieces.js';
export type { MaxItemsizeOptions, RepackOptions } from './layout/repack.js';
export type { FlattenOptions } from './layout/reshape.js';
export { ELLIPSIS, type Index, parseIndex, Slice, slice, type Term } from './layout/slice.js';
export { asLayout, StridedLayout } from './layout/strided-layout.js';
export { checkedOptions, type OptionNames, optionNames, refuseOptions } from './options.js';
export { checkedSignal, onAbort } from './signal.js';
export { runLater, runNow, type Step, type Steps, step } from './steps.js';
