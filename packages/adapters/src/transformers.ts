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

/**
 * Views a tensor of Transformers.js. The view stays valid after the tensor is disposed.
 *
 * @throws `ERR_DTYPE` for strings and 4-bit integers; `ERR_DEVICE` for a tensor in a GPU buffer.
 * @example
 * ```ts
 * import { Tensor } from '@huggingface/transformers';
 *
 * console.log(fromTransformers(new Tensor('float32', Float32Array.of(1, 2), [2])).toArray()); // [ 1, 2 ]
 * ```
 */
export function fromTransformers(tensor: Tensor, options?: AdapterOptions): StridedMemoryView {
  return viewOfTensor('fromTransformers', tensor, options);
}

/**
 * A tensor of Transformers.js. It shares the memory if that is C-contiguous, and is otherwise a
 * copy.
 *
 * @throws `ERR_DTYPE` for a dtype that it lacks. With `copy: false`, also an error that says why a
 * copy is needed.
 * @example
 * ```ts
 * console.log(toTransformers(StridedMemoryView.zeros([1, 3], 'float32')).dims); // [ 1, 3 ]
 * ```
 */
export function toTransformers(source: TensorLike, options?: AdapterOptions): Tensor {
  return new Tensor(...partsOfTensor('transformers.js', source, options));
}
