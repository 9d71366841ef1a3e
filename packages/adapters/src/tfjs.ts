/**
 * Tensors of TensorFlow.js. Memory is shared on its `cpu` backend, and copied on the others.
 *
 * ```ts
 * using sums = fromTfjs(tf.sum(toTfjs(view), 1));
 * ```
 *
 * @module
 */

import { StridedError, type TypedArray } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import * as tf from '@tensorflow/tfjs-core';
import {
  type AdapterOptions,
  type Copy,
  closing,
  copyOf,
  lacks,
  mustCopy,
  tagOf,
  viewing,
  wrongKind,
} from './common/arguments.js';
import { guarded, viewOf, viewOfCopy } from './common/incoming.js';
import { denseArray, nativeName } from './common/outgoing.js';

export type { AdapterOptions };

const ARRAYS = { float32: Float32Array, int32: Int32Array, bool: Uint8Array };

type RealName = keyof typeof ARRAYS;

/** The dtypes that TensorFlow.js and Strided both have. */
export type TfjsName = RealName | 'complex64';

/** The part of `MathBackendCPU` that holds the values. */
interface CpuBackend {
  data: { get(dataId: object): { values?: TypedArray } };
}

function cpuBackend(copy: Copy): CpuBackend | undefined {
  let backend: unknown;
  try {
    backend = tf.backend();
  } catch (cause) {
    const message = `TensorFlow.js has no backend ready; import one, such as @tensorflow/tfjs-backend-cpu, and await tf.ready()`;
    throw new StridedError('ERR_UNAVAILABLE', message, { cause });
  }
  if (tf.getBackend() === 'cpu') return backend as CpuBackend;
  mustCopy(copy, 'ERR_DEVICE', `the ${tf.getBackend()} backend keeps tensors in its own memory`);
  return undefined;
}

/**
 * Views a tensor. The view stays valid after the tensor is disposed. TensorFlow.js takes tensors to
 * be immutable, so a write also shows in every clone, reshape or slice that shares the memory.
 *
 * @throws `ERR_DTYPE` for strings; `ERR_CLOSED` for a tensor that was disposed before.
 * @example
 * ```ts
 * import '@tensorflow/tfjs-backend-cpu';
 * import * as tf from '@tensorflow/tfjs-core';
 *
 * console.log(fromTfjs(tf.tensor([1, 2])).toArray()); // [ 1, 2 ]
 * ```
 */
export function fromTfjs(tensor: tf.Tensor, options?: AdapterOptions): StridedMemoryView<TfjsName> {
  const copy = copyOf(options);
  if (!(tensor instanceof tf.Tensor)) throw wrongKind('fromTfjs', 'a tf.Tensor', tensor);
  const { dtype, shape } = tensor;
  if (tensor.isDisposed) {
    const message = 'the tensor is disposed; call fromTfjs before dispose(), or inside tidy()';
    throw new StridedError('ERR_CLOSED', message);
  }
  if (dtype === 'string') {
    const message = 'a tensor of strings has no strided form; read it with array() instead';
    throw new StridedError('ERR_DTYPE', message);
  }
  const backend = cpuBackend(copy);
  if (backend !== undefined) {
    // Unlike dataSync(), this does not copy booleans.
    const { values } = backend.data.get(tensor.dataId);
    if (dtype !== 'complex64' && values !== undefined && tagOf(values) === ARRAYS[dtype].name) {
      return viewOf(values, { dtype, shape }, copy);
    }
    const form = values === undefined ? 'two arrays' : `a ${values.constructor.name}`;
    mustCopy(copy, 'ERR_DTYPE', `TensorFlow.js stores this ${dtype} tensor as ${form}`);
  }
  const data = tensor.dataSync();
  const Type = ARRAYS[dtype === 'complex64' ? 'float32' : dtype];
  // A cast that loses nothing only relabels a tensor, whose data then has the old type.
  if (tagOf(data) !== Type.name) return viewOfCopy(new Type(data), { dtype, shape }, copy);
  // Another backend may hand out its cache, and a write to that would show only some of the time.
  return guarded(viewOf(data, { dtype, shape }, backend === undefined), copy === true);
}

/** The dtype of TensorFlow.js that holds every value of the view's own. */
function losslessName(view: StridedMemoryView): TfjsName {
  const name = nativeName(view);
  if (/^(float32|b?float16|float8_[^_]+)$/.test(name)) return 'float32';
  if (/^(int32|u?int(8|16))$/.test(name)) return 'int32';
  if (name === 'bool' || name === 'complex64') return name;
  throw lacks('TensorFlow.js', view.dtype, ['bool', 'int32', 'float32', 'complex64']);
}

function realTensor(view: StridedMemoryView, name: RealName, copy: Copy): tf.Tensor {
  return tf.tensor(denseArray(view, name, copy) as tf.TypedArray, [...view.shape], name);
}

function complexTensor(view: StridedMemoryView, copy: Copy): tf.Tensor {
  mustCopy(copy, 'ERR_DTYPE', 'TensorFlow.js stores real and imaginary parts apart');
  const shaping = { dtype: 'float32', shape: [...view.shape, 2] };
  return closing(viewOf(denseArray(view, 'complex64', undefined), shaping), (pairs) => {
    const part = (index: number) => realTensor(pairs.sliced('...', index), 'float32', true);
    return tf.tidy(() => tf.complex(part(0), part(1)));
  });
}

/**
 * A tensor of TensorFlow.js over the same memory, if that is C-contiguous float32, int32 or bool.
 * Narrower dtypes are widened in a copy.
 *
 * @throws `ERR_DTYPE` for a wider dtype, which would lose values.
 * @example
 * ```ts
 * import '@tensorflow/tfjs-backend-cpu';
 *
 * console.log(toTfjs(StridedMemoryView.zeros([2, 3], 'float32')).shape); // [ 2, 3 ]
 * ```
 */
export function toTfjs(source: TensorLike, options?: AdapterOptions): tf.Tensor {
  return viewing(source, options, (view, copy) => {
    const name = losslessName(view);
    // Another backend may upload the array later, so it gets values that cannot change till then.
    const needed = cpuBackend(copy) === undefined ? true : copy;
    return name === 'complex64' ? complexTensor(view, needed) : realTensor(view, name, needed);
  });
}
