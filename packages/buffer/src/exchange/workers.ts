/** Carries a hold on memory to another thread. */

import type { TypedArray } from '@strided/layout';
import { type AllocationRef, backend } from '../backend/index.js';
import { allocateHost, makeRoom, Storage, typeChecks } from '../memory/index.js';
import { bytesOf } from '../transfer/index.js';
import { exportCapsule } from './dlpack/export.js';
import { importCapsule } from './dlpack/import.js';
import { storageOfBytes } from './js-memory.js';

/** The part of a share token that names the memory. */
export interface SharedMemory {
  id: string;
  base: number;
  size: number;
  /** A `SharedArrayBuffer` travels in the token itself, so it outlives the thread that sent it. */
  bytes?: Uint8Array;
}

/** Whether the memory is made for several threads to use. */
export function isForThreads({ array }: Storage): boolean {
  return array === null || typeChecks().isSharedArrayBuffer(array.buffer);
}

/** Puts a reference to the memory itself aside, for one claim. It throws if that cannot be held. */
export function shareStorage(storage: Storage): SharedMemory {
  storage.check();
  const { reference, base, size } = storage;
  const { exchange } = backend();
  if (reference !== null) {
    storage.noteHolder();
    return { id: exchange.share(reference), base, size };
  }
  if (!isForThreads(storage)) {
    const capsule = exportCapsule(bytesOf(storage), { maxVersion: [1, 0], copy: false });
    const held = importCapsule(capsule, null, false).storage;
    try {
      return shareStorage(held);
    } finally {
      held.close();
    }
  }
  const array = storage.array as TypedArray;
  // An empty allocation stands in for the bytes, so that the token still works only once.
  const empty = allocateHost(0, false);
  const id = exchange.share(empty.reference as AllocationRef);
  empty.close();
  return { id, base, size, bytes: new Uint8Array(array.buffer, array.byteOffset, size) };
}

/** Uses a token up. */
export function claimStorage({ id, base, size, bytes }: SharedMemory): Storage {
  const { exchange, allocations } = backend();
  makeRoom();
  const claimed = exchange.claimShared(id);
  if (bytes !== undefined) {
    allocations.release(claimed.reference);
    return storageOfBytes(bytes);
  }
  const storage = new Storage(claimed.reference, null, Math.min(size, claimed.size - base), null);
  storage.base = base;
  return storage;
}
