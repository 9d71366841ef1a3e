/** Allocation: from the host, from a resource, or beside other memory. */

import { describe, StridedError } from '@strided/layout/internal';
import { addon, hasAddon } from './addon.js';
import { addressArgument, isObject, sizeArgument } from './arguments.js';
import { bufferOver, MemoryBuffer, storageOf } from './buffer.js';
import { copyRegion } from './copy.js';
import type { Region } from './region.js';
import { Space } from './space.js';
import { orClose, Storage } from './storage.js';
import { rememberStream, streamArgument } from './stream.js';
import type { MemoryResource, StreamLike, StreamOptions } from './types.js';

/** Counts the native and imported allocations that are alive in this process, on all threads. */
export function memoryStats(): { allocations: number; bytes: number } {
  return hasAddon() ? addon().memoryStats() : { allocations: 0, bytes: 0 };
}

/**
 * Remembers what a built-in resource has handed out. Its buffers free themselves, so its
 * `deallocate` closes the buffer instead, and can never free memory twice or from under a holder.
 */
export class AllocationLedger {
  readonly #buffers = new Map<bigint, WeakRef<Storage>>();
  #sweepAt = 64;

  /** Makes the buffer that `allocate` returns. */
  add(storage: Storage, memoryResource: MemoryResource): MemoryBuffer {
    storage.origin = { ...storage.origin, memoryResource };
    if (this.#buffers.size >= this.#sweepAt) this.#sweep();
    this.#buffers.set(storage.address, new WeakRef(storage));
    return bufferOver(storage, true);
  }

  /** Closes the buffer that `allocate` returned for `ptr`. */
  close(ptr: bigint, size: number, options?: StreamOptions): void {
    const storage = this.#buffers.get(addressArgument(ptr))?.deref();
    if (storage === undefined || storage.closed || storage.size !== size) {
      throw new StridedError(
        'ERR_ARGUMENT',
        `this resource has no open buffer of ${describe(size)} bytes at 0x${ptr.toString(16)}; ` +
          'keep the buffer that allocate() returns until it is deallocated',
      );
    }
    bufferOver(storage, true).close(options);
    this.#buffers.delete(ptr);
  }

  #sweep(): void {
    for (const [ptr, held] of this.#buffers) {
      if (held.deref()?.closed !== false) this.#buffers.delete(ptr);
    }
    this.#sweepAt = 64 + 2 * this.#buffers.size;
  }
}

let hostLedger: AllocationLedger | undefined;

/** Plain host memory, aligned to 64 bytes and not initialised. */
export const hostMemory: MemoryResource = Object.freeze({
  deviceId: -1,
  isHostAccessible: true,
  isDeviceAccessible: false,
  allocate(size: number): MemoryBuffer {
    hostLedger ??= new AllocationLedger();
    return hostLedger.add(allocateHost(sizeArgument(size), false), hostMemory);
  },
  deallocate(ptr: bigint, size: number): void {
    hostLedger ??= new AllocationLedger();
    hostLedger.close(ptr, size);
  },
});

function allocateHost(size: number, zeroed: boolean): Storage {
  const storage = new Storage(addon().allocate(size, zeroed), null, size, Space.host);
  storage.origin = { memoryResource: hostMemory };
  return storage;
}

/** Returns `resource` if it has all that a {@link MemoryResource} must. */
export function checkResource(resource: MemoryResource): MemoryResource {
  if (
    isObject(resource) &&
    typeof resource.allocate === 'function' &&
    typeof resource.deallocate === 'function' &&
    typeof resource.isHostAccessible === 'boolean' &&
    typeof resource.isDeviceAccessible === 'boolean' &&
    Number.isInteger(resource.deviceId)
  ) {
    return resource;
  }
  throw new StridedError(
    'ERR_ARGUMENT',
    'a memoryResource needs allocate(), deallocate(), deviceId, isHostAccessible and ' +
      `isDeviceAccessible, got ${describe(resource)}`,
  );
}

/** Allocates from `resource`, or from the host if there is none. */
export function allocateStorage(
  size: number,
  zeroed: boolean,
  resource?: MemoryResource | null,
  stream?: StreamLike | null,
): Storage {
  streamArgument(stream);
  if (resource === undefined || resource === null || resource === hostMemory) {
    return allocateHost(size, zeroed);
  }
  const buffer = checkResource(resource).allocate(size, { stream });
  if (!(buffer instanceof MemoryBuffer)) {
    const message = `a resource's allocate() must return a MemoryBuffer, got ${describe(buffer)}`;
    throw new StridedError('ERR_PROTOCOL', message);
  }
  // A storage of our own, because the resource may keep its buffer, or may only have lent it.
  const storage = storageOf(buffer).retain();
  buffer.close();
  return orClose(storage, () => {
    if (storage.size < size || storage.readonly) {
      const kind = storage.readonly ? 'read-only ' : '';
      const message = `a resource asked for ${size} writable bytes gave ${storage.size} ${kind}bytes`;
      throw new StridedError('ERR_PROTOCOL', message);
    }
    if (zeroed) bufferOver(storage, false).fill(0, { stream });
    return storage;
  });
}

/** Allocates in the memory space of `model`, on `stream` or else on the model's own. */
export function allocateBeside(model: Storage, size: number, stream?: StreamLike | null): Storage {
  const argument = streamArgument(stream);
  model.check();
  if (!model.isDeviceAccessible) return allocateHost(size, false);
  const handle = addon().allocateLike(model.handle, size, argument);
  const storage = new Storage(handle, null, size, model.space);
  rememberStream(storage, stream ?? model.origin?.stream);
  return storage;
}

/** A C-contiguous, writable copy in the same memory space. The caller closes its storage. */
export function duplicateRegion(source: Region): Region {
  const layout = source.layout.toDense('C');
  const storage = allocateBeside(source.storage, layout.volume * layout.itemsize);
  const copy = { storage, layout, dtype: source.dtype, readonly: false };
  orClose(storage, () => copyRegion(copy, source));
  return copy;
}
