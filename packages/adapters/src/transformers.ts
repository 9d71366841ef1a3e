/**
 * Tensors of transformers.js.
 *
 * ```ts
 * using embeddings = fromTransformers(await extractor(texts, { pooling: 'mean' }));
 * ```
 *
 * @module
 */

import { Tensor } from '@huggingface/transformers';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import type { AdapterOptions } from './common/arguments.js';
import { partsOfTensor, viewOfTensor } from './common/onnx.js';

export type { AdapterOptions };

/** Views a tensor. The view stays valid after the tensor is disposed. */
export function fromTransformers(tensor: Tensor, options?: AdapterOptions): StridedMemoryView {
  return viewOfTensor('fromTransformers', tensor, options);
}

/** A tensor over the same memory, if that is C-contiguous. */
export function toTransformers(source: TensorLike, options?: AdapterOptions): Tensor {
  return new Tensor(...partsOfTensor('transformers.js', source, options));
}
