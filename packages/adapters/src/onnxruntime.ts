/**
 * Tensors of onnxruntime-node.
 *
 * ```ts
 * const { logits } = await session.run({ pixels: toOrt(batch) });
 * using scores = fromOrt(logits);
 * ```
 *
 * @module
 */

import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import { Tensor, type TypedTensor } from 'onnxruntime-node';
import { type AdapterOptions, type NameOf, tagOf } from './common/arguments.js';
import { type OnnxName, partsOfTensor, viewOfTensor } from './common/onnx.js';

export type { AdapterOptions };

/** The tensor that holds the dtype named `D`. */
export type OrtTensorOf<D extends string> = TypedTensor<D extends OnnxName ? D : OnnxName>;

/**
 * Views a tensor of ONNX Runtime. The view stays valid after the tensor is disposed or its session
 * released.
 *
 * @throws `ERR_DTYPE` for strings and 4-bit integers; `ERR_DEVICE` for a tensor in a GPU buffer.
 * @example
 * ```ts
 * import { Tensor } from 'onnxruntime-node';
 *
 * console.log(fromOrt(new Tensor('float32', [1, 2], [1, 2])).toArray()); // [ [ 1, 2 ] ]
 * ```
 */
export function fromOrt<T extends Tensor>(
  tensor: T,
  options?: AdapterOptions,
): StridedMemoryView<Tensor.Type extends T['type'] ? string : T['type']> {
  return viewOfTensor('fromOrt', tensor, options);
}

/**
 * Where `Float16Array` exists the constructor wraps the bits in one, which the runtime's own addon
 * then cannot read. Its types promise a `Uint16Array`, and with that `run()` works.
 */
function showRawBits(tensor: Tensor): void {
  Object.defineProperty(tensor, 'data', {
    configurable: true,
    get() {
      const { buffer, byteOffset, length } = Reflect.get(Tensor.prototype, 'data', tensor);
      return new Uint16Array(buffer, byteOffset, length);
    },
  });
}

/**
 * A tensor of ONNX Runtime, for an input or a preallocated output. It shares the memory if that is
 * C-contiguous, and is otherwise a copy.
 *
 * @throws `ERR_DTYPE` for a dtype that the runtime lacks. With `copy: false`, also an error that
 * says why a copy is needed.
 * @example
 * ```ts
 * console.log(toOrt(StridedMemoryView.zeros([1, 3], 'float32')).dims); // [ 1, 3 ]
 * ```
 */
export function toOrt<S extends TensorLike>(
  source: S,
  options?: AdapterOptions,
): OrtTensorOf<NameOf<S>> {
  const [type, data, dims] = partsOfTensor('ONNX Runtime', source, options);
  const tensor = new Tensor(type, data as Tensor.DataType, dims);
  if (type === 'float16' && tagOf(tensor.data) !== 'Uint16Array') showRawBits(tensor);
  return tensor as OrtTensorOf<NameOf<S>>;
}
