/** Carries a hold on memory to another thread. */

import type { TypedArray } from '@strided/layout';
import { addon, EXTRAS, scratch } from './addon.js';
import { nodeTypes, storageOfBytes } from './js-memory.js';
import { Space } from './space.js';
import { Storage } from './storage.js';

/** The part of a share token that names the memory. */
export interface SharedMemory {
  id: string;
  base: number;
  size: number;
  /** A `SharedArrayBuffer` travels in the token itself, so it outlives the thread that sent it. */
  bytes?: Uint8Array;
}

/** Whether another thread can use the memory itself. */
export function canShare({ array }: Storage): boolean {
  return array === null || nodeTypes().isSharedArrayBuffer(array.buffer);
}

/** Puts a reference to memory for which {@link canShare} holds aside, for one claim. */
export function shareStorage(storage: Storage): SharedMemory {
  storage.check();
  const { handle, base, size } = storage;
  const native = addon();
  if (handle !== 0) return { id: native.share(handle), base, size };
  const array = storage.array as TypedArray;
  // An empty allocation stands in for the bytes, so that the token still works only once.
  const ticket = native.allocate(0, false);
  const id = native.share(ticket);
  native.release(ticket);
  return { id, base, size, bytes: new Uint8Array(array.buffer, array.byteOffset, size) };
}

/** Uses a token up. */
export function claimStorage({ id, base, size, bytes }: SharedMemory): Storage {
  const native = addon();
  const handle = native.claimShared(id);
  if (bytes !== undefined) {
    native.release(handle);
    return storageOfBytes(bytes);
  }
  const storage = new Storage(handle, null, Math.min(size, scratch[EXTRAS] - base), Space.unknown);
  storage.base = base;
  return storage;
}
