/** Turns managed tensors that the addon has taken over into {@link Tensor}s. */

import { dtypeFromDLPack } from '@strided/layout/internal';
import { addon, EXTRAS, scratch } from './addon.js';
import { bufferOver, type MemoryBuffer, storageOf } from './buffer.js';
import { readLayout, small } from './region.js';
import { Space } from './space.js';
import { Storage } from './storage.js';
import { adoptStream, rememberStream, streamArgument } from './stream.js';
import type { StreamLike, Tensor } from './types.js';

/**
 * A producer's own way in, which views try before the protocols:
 * `producer[importHook](protocol, stream)` returns a {@link Tensor} whose buffer the caller takes over.
 */
export const importHook: unique symbol = Symbol.for('strided.import');

const LEGACY_STREAM = 1n;

function tensorOf(
  handle: number,
  stream: StreamLike | null | undefined,
  isOrdered: boolean,
): Tensor {
  const slots = scratch;
  const space = slots[EXTRAS + 5] === 1 ? Space.host : Space.unknown;
  const layout = readLayout();
  const storage = new Storage(handle, null, small(slots[EXTRAS + 4]), space);
  const readonly = slots[EXTRAS + 3] === 1;
  storage.readonly = readonly;
  try {
    const dtype = dtypeFromDLPack(slots[EXTRAS] | 0, slots[EXTRAS + 1] | 0, slots[EXTRAS + 2] | 0);
    const buffer = bufferOver(storage, true);
    if (space !== Space.host && storage.size > 0 && stream !== undefined && stream !== null) {
      if (isOrdered) adoptStream(storage, stream);
      else shareStream(buffer, LEGACY_STREAM, stream);
    }
    return { buffer, layout, dtype, readonly };
  } catch (error) {
    storage.close();
    throw error;
  }
}

/**
 * Consumes a capsule, for use on `stream`. Unless the producer has ordered the data there, the
 * stream waits for the legacy stream, which is DLPack's default. A refusal calls the deleter.
 */
export function importCapsule(
  capsule: unknown,
  stream: StreamLike | null | undefined,
  isOrdered: boolean,
): Tensor {
  return tensorOf(addon().importCapsule(capsule), stream, isOrdered);
}

/** Takes over a managed tensor that is ordered on `stream`. With `locate`, the driver names the device. */
export function importManaged(
  pointer: bigint,
  versioned: boolean,
  stream?: StreamLike | null,
  locate = false,
): Tensor {
  return tensorOf(addon().importPointer(pointer, versioned, locate), stream, true);
}

/** Orders a new buffer between its producer's stream and its consumer's, both ways. */
export function shareStream(
  buffer: MemoryBuffer,
  producer: bigint,
  consumer?: StreamLike | null,
): void {
  const storage = storageOf(buffer);
  const argument = streamArgument(consumer);
  if (storage.size === 0) return;
  addon().shareStream(storage.handle, { handle: producer }, argument);
  rememberStream(storage, consumer);
}
