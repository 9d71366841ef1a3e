/**
 * Strided views of host and device memory, and copies between them.
 *
 * ```ts
 * import { StridedMemoryView } from '@strided/memoryview';
 *
 * const image = StridedMemoryView.fromTypedArray(new Uint8Array(480 * 640 * 3), { shape: [480, 640, 3] });
 * const planes = image.sliced('::-1').permuted([2, 0, 1]).copy({ dtype: 'float32', scale: 1 / 255 });
 * ```
 *
 * @module
 */

export { argsViewableAsStridedMemory, type Viewable } from './arguments.js';
export type {
  AllocateOptions,
  ArrayInput,
  ConcatOptions,
  CopyOptions,
  CopyToNewOptions,
  Into,
  IpcDescriptor,
  NameOfSource,
  NestedArray,
  NestedValues,
  ScaleOptions,
  Shaping,
  ShareToken,
  StackOptions,
  TakeOptions,
  TensorLike,
  TypedArrayOptions,
  ViewJson,
  WithAxes,
  Writable,
} from './types.js';
export { StridedMemoryView } from './view.js';
