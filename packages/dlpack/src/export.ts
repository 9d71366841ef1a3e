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
 */
export function exportDLPack(tensor: Tensor, options?: DLPackOptions): Capsule {
  return exportCapsule(regionOf(tensor), options);
}

/**
 * Turns whatever a user passes to an addon into a capsule, asking for the versioned struct. A
 * capsule is returned as it is, unless a copy or a device is asked for. A CPU producer is never sent `stream`.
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
