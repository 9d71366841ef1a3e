/**
 * Strided layouts and dtypes, with NumPy's rules and no dependencies.
 *
 * ```ts
 * import { dtype, StridedLayout } from '@strided/layout';
 *
 * const image = StridedLayout.dense([480, 640, 3], dtype('float32').itemsize);
 * const planes = image.permuted([2, 0, 1]).sliced(':, ::2, ::2');
 * planes.shape; // [3, 240, 320]
 * planes.strides; // [1, 3840, 6]
 * ```
 *
 * @module
 */

export type {
  Complex,
  DTypeKind,
  DTypeLike,
  DTypeName,
  DTypeNameOf,
  DTypeNameOfArray,
  DTypeOption,
  ElementValue,
  ErrorCode,
  Field,
  FieldTuple,
  FlattenOptions,
  Index,
  MaxItemsizeOptions,
  Order,
  RecordSpec,
  RepackOptions,
  TypedArray,
  TypedArrayOf,
  ValueOf,
} from './internal.js';
export { DType, dtype, Slice, StridedError, StridedLayout, slice } from './internal.js';
