import { addressArgument, describe, StridedError } from '@strided/layout/internal';
import { type AllocationRef, backend } from '../backend/index.js';
import { registerHolders } from './collector.js';
import type { Storage } from './storage.js';
import { closeAfter } from './stream.js';
import type { StreamLike } from './types.js';

/** A `WeakRef` would keep its storage from being collected until the job ends. */
function openStorageOf(reference: AllocationRef | undefined): Storage | null {
  if (reference === undefined) return null;
  registerHolders();
  return backend().allocations.ownerOf(reference) as Storage | null;
}

/**
 * Remembers what a built-in resource has handed out. Its buffers free themselves, so its
 * `deallocate` closes the buffer instead, and can never free memory twice or from under a holder.
 */
export class OpenStorages {
  readonly #storages = new Map<bigint, AllocationRef>();
  #sweepAt = 64;

  /** Remembers and returns the storage of a buffer that `allocate` is about to return. */
  add(storage: Storage): Storage {
    // Without native memory it has no address, by which `deallocate` could name it.
    if (storage.reference === null) return storage;
    if (this.#storages.size >= this.#sweepAt) this.#sweep();
    this.#storages.set(storage.address, storage.reference);
    return storage;
  }

  /** Closes the buffer that `allocate` returned for `ptr`. */
  close(ptr: bigint, size: number, stream?: StreamLike | null): void {
    const storage = openStorageOf(this.#storages.get(addressArgument(ptr)));
    if (storage === null || storage.size !== size) {
      throw new StridedError(
        'ERR_ARGUMENT',
        `this resource has no open buffer of ${describe(size)} bytes at 0x${ptr.toString(16)}; ` +
          'keep the buffer that allocate() returns until it is deallocated',
      );
    }
    closeAfter(storage, stream);
    this.#storages.delete(ptr);
  }

  #sweep(): void {
    for (const [ptr, held] of this.#storages) {
      if (openStorageOf(held) === null) this.#storages.delete(ptr);
    }
    this.#sweepAt = 64 + 2 * this.#storages.size;
  }
}
