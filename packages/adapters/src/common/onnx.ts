/** ONNX Runtime's tensor, which transformers.js wraps. */

import { StridedError, type TypedArray } from '@strided/layout';
import type { StridedMemoryView, TensorLike } from '@strided/memoryview';
import { type AdapterOptions, copyOf, viewing, wrongKind } from './arguments.js';
import { unshared } from './buffers.js';
import { viewOf, type Window } from './incoming.js';
import { denseArray, NUMBERS, nameAmong } from './outgoing.js';

const TYPES = ['bool', ...NUMBERS, 'float16'] as const;

/** The dtypes that an ONNX Runtime tensor can hold. Both call them by the same names. */
export type OnnxName = (typeof TYPES)[number];

interface OnnxTensor {
  readonly type: string;
  readonly dims: readonly number[];
  readonly location: string;
  readonly data: unknown;
}

/** Views a tensor on behalf of `caller`. */
export function viewOfTensor<D extends string>(
  caller: string,
  tensor: OnnxTensor,
  options: AdapterOptions | undefined,
): StridedMemoryView<D> {
  const copy = copyOf(options);
  if (!Array.isArray(tensor?.dims) || typeof tensor.location !== 'string') {
    throw wrongKind(caller, 'a Tensor', tensor);
  }
  const { type, dims, location } = tensor;
  if (location === 'none') {
    throw new StridedError('ERR_CLOSED', `the tensor is disposed; call ${caller} before dispose()`);
  }
  if (!location.startsWith('cpu')) {
    const message = `the tensor's data is in a ${location}; download it with getData() first`;
    throw new StridedError('ERR_DEVICE', message);
  }
  if (!TYPES.includes(type as OnnxName)) {
    const message = `a tensor of type ${type} has no strided form; read its data property instead`;
    throw new StridedError('ERR_DTYPE', message);
  }
  return viewOf(tensor.data as Window, { dtype: type, shape: dims }, copy);
}

/** The arguments of the tensor's constructor. */
export function partsOfTensor(
  framework: string,
  source: TensorLike,
  options: AdapterOptions | undefined,
): [type: OnnxName, data: TypedArray, dims: number[]] {
  return viewing(source, options, (view, copy) => {
    const type = nameAmong(view, framework, TYPES);
    return [type, unshared(denseArray(view, type, copy), copy), [...view.shape]];
  });
}
