/** Allocates Strided's own memory. */

import { type AllocationRef, backend, hasBackend, type Space } from '../backend/index.js';
import { acquiring } from './collector.js';
import { HOST } from './space.js';
import { Storage, storageOverArray } from './storage.js';
import { rememberStream, streamArgument } from './stream.js';
import type { Resource, StreamLike } from './types.js';

/**
 * Counts the native and imported allocations that are alive in this process, on all threads. It
 * never throws.
 *
 * @example
 * ```ts
 * const view = StridedMemoryView.empty([1000], 'uint8');
 * const before = memoryStats().bytes;
 * view.close();
 * console.log(before - memoryStats().bytes); // 1000
 * ```
 */
export function memoryStats(): { allocations: number; bytes: number } {
  return hasBackend() ? backend().memoryStats() : { allocations: 0, bytes: 0 };
}

/** Plain host memory. */
export function allocateHost(size: number, zeroed: boolean): Storage {
  const memory = acquiring(() => backend().allocate(size, zeroed));
  const storage = ArrayBuffer.isView(memory)
    ? storageOverArray(memory, size)
    : new Storage(memory, null, size, HOST);
  storage.origin = { resource: 'host' };
  return storage;
}

/** Memory in any space for a built-in `resource`, on `stream` or else on the legacy stream. */
export function allocateIn(
  space: Space,
  size: number,
  resource: Resource,
  stream?: StreamLike | null,
): Storage {
  const argument = streamArgument(stream);
  const reference = acquiring(() => backend().allocations.allocateIn(space, size, argument));
  const storage = new Storage(reference, null, size, space);
  storage.origin = { resource };
  rememberStream(storage, stream);
  return storage;
}

/** Memory in the space of `model`, on `stream` or else on the model's own. */
export function allocateLike(model: Storage, size: number, stream?: StreamLike | null): Storage {
  const argument = streamArgument(stream);
  model.check();
  if (!model.isDeviceAccessible) return allocateHost(size, false);
  const { allocations } = backend();
  const reference = acquiring(() =>
    allocations.allocateLike(model.reference as AllocationRef, size, argument),
  );
  const storage = new Storage(reference, null, size, model.space);
  rememberStream(storage, stream ?? model.origin?.stream);
  return storage;
}
