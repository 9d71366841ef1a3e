/**
 * Lets another installed copy of Strided hold a storage's memory. The copies may be of any two
 * versions, so all that passes between them is a typed array or a DLPack capsule.
 */

import type { Storage } from '../memory/index.js';
import { bytesOf } from '../transfer/index.js';
import { exportCapsule } from './dlpack/export.js';
import { importCapsule } from './dlpack/import.js';
import type { Capsule } from './dlpack/types.js';
import { storageOfBytes } from './js-memory.js';

/** The key of a method that gives an {@link Offer}. */
export const OFFER: unique symbol = Symbol.for('strided.offer');

/** All of a storage's bytes. Its form is frozen. */
export interface Offer {
  memory: Uint8Array | Capsule;
  readonly: boolean;
}

/** What another copy needs to hold this memory. */
export function offerOf(storage: Storage): Offer {
  storage.check();
  const { array, size, readonly } = storage;
  const memory =
    array === null
      ? exportCapsule(bytesOf(storage), { maxVersion: [1, 0], copy: false })
      : new Uint8Array(array.buffer, array.byteOffset, size);
  return { memory, readonly };
}

/** A new hold on what another copy has offered. */
export function holdOffered({ memory, readonly }: Offer): Storage {
  const storage = ArrayBuffer.isView(memory)
    ? storageOfBytes(memory)
    : importCapsule(memory, null, false).storage;
  storage.readonly ||= readonly;
  return storage;
}
