import type { Capsule, DLPackProducer, StreamOptions, Tensor } from '@strided/buffer';
import { tensorOf } from '@strided/buffer/internal/api';
import { DLDeviceType, importCapsule } from '@strided/buffer/internal/exchange';
import { streamArgument, streamOption } from '@strided/buffer/internal/memory';
import { isCapsule } from './capsule.js';
import {
  capsuleOf,
  deviceTypeOf,
  isDLPackProducer,
  MAX_VERSION,
  notAProducer,
} from './producer.js';

/**
 * Imports a tensor without copying it. Its buffer is a new owner, which spans exactly the lowest to
 * the highest byte addressed. A CUDA producer is asked to order its data on `stream`.
 *
 * @throws `ERR_PROTOCOL` for a consumed capsule or a malformed tensor; `ERR_DEVICE` for a kind of
 * device that Strided does not know.
 * @example
 * ```ts
 * const { layout, dtype } = importDLPack(StridedMemoryView.zeros([2, 3], 'int8'));
 * console.log(layout.shape, dtype.name); // [ 2, 3 ] int8
 * ```
 */
export function importDLPack(source: DLPackProducer | Capsule, options?: StreamOptions): Tensor {
  const stream = streamOption(options);
  const handle = streamArgument(stream)?.handle;
  if (!isDLPackProducer(source)) {
    if (!isCapsule(source)) throw notAProducer(source);
    return tensorOf(importCapsule(source, stream, false));
  }
  const type = deviceTypeOf(source);
  // PyTorch counts pinned memory as the CPU's, and refuses a stream for it.
  const takesStream = type === DLDeviceType.CUDA || type === DLDeviceType.CUDAManaged;
  const request = takesStream && handle !== undefined ? { stream: handle } : undefined;
  const capsule = capsuleOf(source, { ...request, maxVersion: MAX_VERSION });
  return tensorOf(importCapsule(capsule, stream, takesStream));
}
