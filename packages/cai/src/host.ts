/** NumPy's array interface. */

import type { Tensor } from '@strided/buffer';
import { regionOf, tensorOf } from '@strided/buffer/internal/api';
import { isBytes, storageOfBytes } from '@strided/buffer/internal/exchange';
import { HOST, type Storage } from '@strided/buffer/internal/memory';
import { refuseOptions, StridedError } from '@strided/layout/internal';
import { adoptAddress, retainExported, writeInterface } from './address.js';
import { dictOf, type InterfaceContents, malformed, readInterface } from './read.js';
import type { ArrayInterface, ArrayInterfaceProducer, InterfaceDict } from './types.js';

/** Holds the part of `bytes` that the array addresses, with element zero at `offset`. */
function holdBytes(bytes: unknown, offset: unknown, { layout, size }: InterfaceContents): Storage {
  if (!isBytes(bytes)) throw malformed('data', '[address, readonly] or a typed array', bytes);
  if (!Number.isSafeInteger(offset)) throw malformed('offset', 'a number of bytes', offset);
  const whole = storageOfBytes(bytes);
  try {
    const start = size === 0 ? 0 : (offset as number) - layout.sliceOffsetInBytes;
    if (start >= 0 && start + size <= whole.size) return whole.retainRange(start, size);
    throw new StridedError(
      'ERR_BOUNDS',
      `an array interface addresses bytes ${start} to ${start + size}, outside its ${whole.size} ` +
        'bytes of data; change its shape, strides or offset',
    );
  } finally {
    whole.close();
  }
}

/**
 * Imports an object's `__array_interface__` without copying. The buffer is a new owner, which keeps
 * `source` reachable; an address is taken on the producer's word.
 *
 * @throws `ERR_PROTOCOL` if the interface is missing or malformed, or has a mask.
 * @example
 * ```ts
 * const dict = { shape: [2, 3], typestr: '<f4', data: new Uint8Array(24), version: 3 };
 * console.log(importArrayInterface({ __array_interface__: dict }).dtype.name); // float32
 * ```
 */
export function importArrayInterface(source: ArrayInterfaceProducer | InterfaceDict): Tensor;
export function importArrayInterface(
  source: ArrayInterfaceProducer | InterfaceDict,
  extra?: unknown,
): Tensor {
  refuseOptions(extra);
  const dict = dictOf(source, '__array_interface__');
  const contents = readInterface(dict);
  const storage =
    contents.address === null
      ? holdBytes(dict.data ?? source, dict.offset ?? 0, contents)
      : (retainExported(dict.data, contents) ?? adoptAddress(source, contents, HOST));
  return tensorOf({ ...contents, storage });
}

/**
 * Describes memory that the CPU can reach, as NumPy's array interface, once a GPU has finished with
 * it. The result does not keep the memory alive, so keep the tensor while you use it.
 *
 * @throws `ERR_DEVICE` for a GPU's own memory.
 * @example
 * ```ts
 * console.log(exportArrayInterface(StridedMemoryView.zeros([2], 'int32')).typestr); // <i4
 * ```
 */
export function exportArrayInterface(tensor: Tensor): ArrayInterface {
  const region = regionOf(tensor);
  if (!region.storage.isHostAccessible) {
    const message = `the host cannot reach ${region.storage.place} memory; copy it to the host first`;
    throw new StridedError('ERR_DEVICE', message);
  }
  region.storage.prepareHostAccess();
  return writeInterface(region);
}
