/** Finds the memory in whatever a user gives. Every region made here has a new storage. */

import type { Bytes, MemoryBuffer, StreamLike, Tensor } from '@strided/buffer';
import {
  bufferOver,
  isAnyBuffer,
  regionHook,
  regionOf,
  retainStorageOf,
  storageOf,
} from '@strided/buffer/internal/api';
import { isBytes, storageOfArray, storageOfBytes } from '@strided/buffer/internal/exchange';
import { closeOnError, handTo } from '@strided/buffer/internal/memory';
import type { Region } from '@strided/buffer/internal/transfer';
import { importArrayInterface, importCudaArrayInterface } from '@strided/cai';
import { importDLPack, isCapsule, isDLPackProducer } from '@strided/dlpack';
import {
  classOfOtherCopy,
  describe,
  dtypeOfTypedArray,
  isObject,
  StridedError,
  type TypedArray,
} from '@strided/layout/internal';
import { shapedRegion, wholeRegion } from './shaping.js';
import type { Shaping } from './types.js';

/** A protocol to import by, or the first that the object speaks. */
export type Protocol = 'any' | 'dlpack' | 'cuda' | 'array';

type MaybeStream = StreamLike | null | undefined;
type Hook = (protocol: Protocol, stream?: StreamLike) => Region;

/** A typed array, `DataView` or `ArrayBuffer`, within its own window. */
export function regionOfBytes(bytes: Bytes, shaping?: Shaping): Region {
  const own = dtypeOfTypedArray(bytes);
  const storage = own === undefined ? storageOfBytes(bytes) : storageOfArray(bytes as TypedArray);
  storage.source = bytes;
  if (own !== undefined && shaping === undefined) return wholeRegion(storage, own);
  return shapedRegion(storage, own, shaping);
}

/** A buffer, which is retained. */
export function regionOfBuffer(buffer: MemoryBuffer, shaping?: Shaping): Region {
  const storage = retainStorageOf(buffer);
  storage.source = buffer;
  return shapedRegion(storage, undefined, shaping);
}

function importByInterface(
  source: Record<PropertyKey, unknown>,
  stream: MaybeStream,
): Tensor | null {
  if (source.__cuda_array_interface__) return importCudaArrayInterface(source as never, { stream });
  return source.__array_interface__ ? importArrayInterface(source as never) : null;
}

function importAny(source: unknown, stream: MaybeStream): Tensor {
  if (isDLPackProducer(source)) {
    try {
      return importDLPack(source, { stream });
    } catch (error) {
      // Records and big-endian data have no DLPack type, but the interfaces carry them.
      const isDType = error instanceof StridedError && error.code === 'ERR_DTYPE';
      const tensor = isDType && isObject(source) ? importByInterface(source, stream) : null;
      if (tensor === null) throw error;
      return tensor;
    }
  }
  if (isCapsule(source)) return importDLPack(source, { stream });
  const tensor = isObject(source) ? importByInterface(source, stream) : null;
  if (tensor !== null) return tensor;
  throw new StridedError(
    isObject(source) ? 'ERR_PROTOCOL' : 'ERR_ARGUMENT',
    `cannot view ${describe(source)}; give a view, a typed array, a DLPack capsule, or an object ` +
      'with __dlpack__, __cuda_array_interface__ or __array_interface__',
  );
}

function importTensor(source: unknown, protocol: Protocol, stream: MaybeStream): Tensor {
  if (protocol === 'dlpack') return importDLPack(source as never, { stream });
  if (protocol === 'cuda') return importCudaArrayInterface(source as never, { stream });
  return protocol === 'array' ? importArrayInterface(source as never) : importAny(source, stream);
}

/** Whether `source` is best read as `{ buffer, layout, dtype }`, which DLPack may have to copy. */
function isTensor(source: unknown): source is Tensor {
  if (classOfOtherCopy(source) === 'StridedMemoryView') return true;
  return isObject(source) && !isDLPackProducer(source) && isAnyBuffer(source.buffer);
}

function regionOfTensor(tensor: Tensor, stream: MaybeStream): Region {
  const { buffer, layout, dtype, readonly } = tensor;
  const storage = retainStorageOf(buffer);
  storage.source = buffer;
  storage.readonly ||= Boolean(readonly);
  return closeOnError(storage, () => {
    const region = regionOf({ buffer: bufferOver(storage, false), layout, dtype, readonly });
    handTo(storage, stream);
    return region;
  });
}

/** Anything but a view. */
export function regionOfObject(source: unknown, protocol: Protocol, stream: MaybeStream): Region {
  // A Python proxy is a function.
  const hook =
    typeof source === 'function' ? (source as { [regionHook]?: Hook })[regionHook] : undefined;
  if (hook === undefined) return regionOfOther(source, protocol, stream);
  const region = hook(protocol, stream ?? undefined);
  region.storage.source = source;
  region.storage.readonly ||= region.readonly;
  return region;
}

function regionOfOther(source: unknown, protocol: Protocol, stream: MaybeStream): Region {
  if (protocol === 'any') {
    if (isBytes(source)) return regionOfBytes(source);
    if (isAnyBuffer(source)) return regionOfBuffer(source);
    if (isTensor(source)) return regionOfTensor(source, stream);
  }
  const { buffer, layout, dtype, readonly } = importTensor(source, protocol, stream);
  const storage = storageOf(buffer);
  storage.source = source;
  return { storage, layout, dtype, readonly };
}
