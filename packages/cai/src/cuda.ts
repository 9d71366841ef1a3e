/** The CUDA Array Interface. */

import type { StreamOptions, Tensor } from '@strided/buffer';
import { regionOf, tensorOf } from '@strided/buffer/internal/api';
import {
  closeOnError,
  handTo,
  shareStream,
  streamArgument,
  streamHandleOf,
  streamOf,
  streamOption,
} from '@strided/buffer/internal/memory';
import { StridedError } from '@strided/layout/internal';
import { adoptAddress, retainExported, writeInterface } from './address.js';
import { dictOf, malformed, readInterface } from './read.js';
import type { CudaArrayInterface, CudaArrayInterfaceProducer, InterfaceDict } from './types.js';

const NEWEST_VERSION = 3;

/**
 * Imports an object's `__cuda_array_interface__`, of version 0 to 3, without copying. `stream`
 * waits for the producer's stream, which in turn waits for the work done through the import. The
 * buffer is a new owner, which keeps `source` reachable.
 *
 * @throws `ERR_PROTOCOL` if the interface is missing or malformed, or has a mask.
 * @example
 * ```ts
 * const view = StridedMemoryView.zeros([2], 'int32', { memoryResource: new Device(0).memoryResource });
 * console.log(importCudaArrayInterface(view).layout.shape); // [ 2 ]
 * ```
 */
export function importCudaArrayInterface(
  source: CudaArrayInterfaceProducer | InterfaceDict,
  options?: StreamOptions,
): Tensor {
  const stream = streamOption(options);
  streamArgument(stream);
  const dict = dictOf(source, '__cuda_array_interface__');
  const contents = readInterface(dict);
  if ((dict.version as number) > NEWEST_VERSION) throw malformed('version', '0 to 3', dict.version);
  if (contents.address === null) throw malformed('data', '[address, readonly]', dict.data);

  const own = retainExported(dict.data, contents);
  const storage = own ?? adoptAddress(source, contents, 'unknown-cuda');
  return closeOnError(storage, () => {
    if (own !== undefined) handTo(storage, stream);
    else shareStream(storage, contents.stream, stream);
    return tensorOf({ ...contents, storage });
  });
}

/**
 * Describes memory that a GPU can reach, as version 3 of the CUDA Array Interface. The result does
 * not keep the memory alive, so keep the tensor while you use it.
 *
 * @throws `ERR_DEVICE` for plain host memory.
 * @example
 * ```ts
 * const view = StridedMemoryView.zeros([2], 'int32', { memoryResource: new Device(0).memoryResource });
 * console.log(exportCudaArrayInterface(view).typestr); // <i4
 * ```
 */
export function exportCudaArrayInterface(tensor: Tensor): CudaArrayInterface {
  const region = regionOf(tensor);
  if (!region.storage.isDeviceAccessible) {
    throw new StridedError(
      'ERR_DEVICE',
      'a GPU cannot reach plain host memory; copy() it with a device, pinned or managed memoryResource',
    );
  }
  const stream = region.layout.volume === 0 ? null : streamOf(region.storage);
  return { ...writeInterface(region), stream: stream === null ? null : streamHandleOf(stream) };
}
