import type { Capsule, DLPackOptions, DLPackProducer, Tensor } from '@strided/buffer';
import { regionOf } from '@strided/buffer/internal/api';
import {
  DLDeviceType,
  DLPACK_OPTIONS,
  exportCapsule,
  importCapsule,
  storageOfArray,
} from '@strided/buffer/internal/exchange';
import { streamArgument } from '@strided/buffer/internal/memory';
import {
  booleanOption,
  checkedOptions,
  dtypeOfTypedArray,
  StridedLayout,
  type TypedArray,
} from '@strided/layout/internal';
import { isCapsule } from './capsule.js';
import {
  capsuleOf,
  deviceTypeOf,
  isDLPackProducer,
  MAX_VERSION,
  notAProducer,
} from './producer.js';

/**
 * Exports a tensor as a capsule that holds its own reference. With no `maxVersion` it uses the
 * legacy struct, which has no read-only flag, so read-only data is then copied.
 *
 * @throws `ERR_DTYPE` for records, text, dates and big-endian data, which DLPack cannot carry. With
 * `copy: false`, also an error that says why a copy is needed.
 * @example
 * ```ts
 * const capsule = exportDLPack(StridedMemoryView.fromArray([1, 2]), { maxVersion: [1, 0] });
 * console.log(importDLPack(capsule).layout.shape); // [ 2 ]
 * ```
 */
export function exportDLPack(tensor: Tensor, options?: DLPackOptions): Capsule {
  return exportCapsule(regionOf(tensor), options);
}

/**
 * Turns whatever a user passes to an addon into a capsule, asking for the versioned struct. A
 * capsule is returned as it is, unless a copy or a device is asked for. A CPU producer is never
 * sent `stream`.
 *
 * @throws `ERR_ARGUMENT` or `ERR_PROTOCOL` for a value that is no array.
 * @example
 * ```ts
 * console.log(importDLPack(toCapsule(new Float32Array(6))).dtype.name); // float32
 * ```
 */
export function toCapsule(
  source: DLPackProducer | Capsule | TypedArray,
  options?: DLPackOptions,
): Capsule {
  const { stream, ...given } = checkedOptions(options, DLPACK_OPTIONS);
  const handle = streamArgument(stream)?.handle;
  const request: DLPackOptions = { ...given, maxVersion: given.maxVersion ?? MAX_VERSION };
  const dtype = ArrayBuffer.isView(source) ? dtypeOfTypedArray(source) : undefined;
  if (dtype !== undefined) {
    const storage = storageOfArray(source as TypedArray);
    try {
      const layout = StridedLayout.dense([storage.size / dtype.itemsize], dtype.itemsize);
      return exportCapsule({ storage, layout, dtype, readonly: storage.readonly }, request);
    } finally {
      storage.close();
    }
  }
  if (isDLPackProducer(source)) {
    const type = request.dlDevice?.[0] ?? deviceTypeOf(source);
    if (type !== DLDeviceType.CPU && handle !== undefined) request.stream = handle;
    return capsuleOf(source, request);
  }
  if (!isCapsule(source)) throw notAProducer(source);
  if (!booleanOption('copy', request.copy) && (request.dlDevice ?? null) === null) return source;
  const region = importCapsule(source, undefined, false);
  try {
    return exportCapsule(region, { ...request, stream });
  } finally {
    region.storage.close();
  }
}
