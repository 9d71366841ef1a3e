/** The names of the options that each call takes. */

import { optionNames } from '@strided/layout/internal';
import type {
  AllocateOptions,
  ConcatOptions,
  CopyOptions,
  CopyToNewOptions,
  Shaping,
  StackOptions,
  TakeOptions,
  TypedArrayOptions,
} from './types.js';

/** Of `fromTypedArray` and `fromBuffer`. */
export const SHAPING_OPTIONS = /* @__PURE__ */ optionNames<Shaping>({
  dtype: true,
  shape: true,
  layout: true,
  strides: true,
  stridesInBytes: true,
  offset: true,
  byteOffset: true,
  readonly: true,
});

/** Of `view`. */
export const VIEW_OPTIONS = /* @__PURE__ */ optionNames<Pick<Shaping, 'dtype' | 'layout'>>({
  dtype: true,
  layout: true,
});

/** Of `empty` and `zeros`. */
export const ALLOCATE_OPTIONS = /* @__PURE__ */ optionNames<AllocateOptions>({
  order: true,
  memoryResource: true,
  stream: true,
});

/** Of `copyFrom` and `copyTo`. */
export const COPY_OPTIONS = /* @__PURE__ */ optionNames<CopyOptions>({
  cast: true,
  scale: true,
  bias: true,
  axis: true,
  round: true,
  stream: true,
  blocking: true,
});

/** Of `copy`. */
export const COPY_TO_NEW_OPTIONS = /* @__PURE__ */ optionNames<CopyToNewOptions>({
  dtype: true,
  order: true,
  scale: true,
  bias: true,
  axis: true,
  round: true,
  memoryResource: true,
  stream: true,
});

/** Of `take` and `concat`. */
export const GATHER_OPTIONS = /* @__PURE__ */ optionNames<TakeOptions & ConcatOptions>({
  axis: true,
  dtype: true,
  out: true,
  scale: true,
  bias: true,
  scaleAxis: true,
  round: true,
  memoryResource: true,
  stream: true,
});

/** Of `stack`. */
export const STACK_OPTIONS = /* @__PURE__ */ optionNames<StackOptions>({
  axis: true,
  pad: true,
  dtype: true,
  out: true,
  scale: true,
  bias: true,
  scaleAxis: true,
  round: true,
  memoryResource: true,
  stream: true,
});

/** Of its `pad`. */
export const PAD_OPTIONS = /* @__PURE__ */ optionNames<NonNullable<StackOptions['pad']>>({
  value: true,
  side: true,
});

/** Of `toTypedArray`. */
export const TYPED_ARRAY_OPTIONS = /* @__PURE__ */ optionNames<TypedArrayOptions>({
  dtype: true,
  copy: true,
});

/** Of `borrow`. */
export const BORROW_OPTIONS = /* @__PURE__ */ optionNames<{ copy?: false }>({ copy: true });
