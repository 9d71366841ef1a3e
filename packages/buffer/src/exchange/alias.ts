/** Shows a storage's bytes to JavaScript, as external `ArrayBuffer`s where they are native. */

import { StridedError, type TypedArray } from '@strided/layout/internal';
import { type AliasRef, type AllocationRef, backend } from '../backend/index.js';
import { maxBufferSize, type Storage } from '../memory/index.js';

/** An external buffer's own reference, and the place of its first byte in the allocation. */
export interface ExternalBuffer {
  alias: AliasRef;
  offset: number;
  readonly: boolean;
}

/** Bytes that a typed array can be built on. */
export interface Alias {
  buffer: ArrayBufferLike;
  byteOffset: number;
}

let hasMadeAny = false;
const externalBuffers = new WeakMap<ArrayBufferLike, ExternalBuffer>();

/** What is known of the buffer under an array, if Strided made it. */
export function externalBufferOf(array: TypedArray): ExternalBuffer | undefined {
  // Asking a small array for its buffer makes V8 allocate one.
  return hasMadeAny ? externalBuffers.get(array.buffer) : undefined;
}

function newExternalBuffer(
  storage: Storage,
  offset: number,
  size: number,
  readonly: boolean,
): ArrayBuffer | null {
  if (size > maxBufferSize()) {
    throw new StridedError(
      'ERR_OVERFLOW',
      `${size} bytes do not fit an ArrayBuffer, which holds ${maxBufferSize()} here; take a slice`,
    );
  }
  storage.noteWatchedHolder();
  const start = storage.base + offset;
  const made = backend().exchange.createAlias(
    storage.reference as AllocationRef,
    start,
    size,
    true,
  );
  if (made === null) return null;
  hasMadeAny = true;
  externalBuffers.set(made.buffer, { alias: made.alias, offset: start, readonly });
  return made.buffer;
}

function aliasOfArray(array: TypedArray, offset: number): Alias {
  return { buffer: array.buffer, byteOffset: array.byteOffset + offset };
}

/**
 * Aliases `size` bytes, at least one, of host-accessible memory. The buffer holds its own
 * reference. Returns `null` where external buffers are forbidden.
 */
export function aliasOf(
  storage: Storage,
  offset: number,
  size: number,
  readonly: boolean,
): Alias | null {
  storage.prepareHostAccess();
  if (storage.array !== null) return aliasOfArray(storage.array, offset);
  const cache = storage.cached();
  const last = cache.alias;
  const isReusable =
    last?.offset === offset &&
    last.buffer.byteLength === size &&
    externalBuffers.get(last.buffer)?.readonly === readonly;
  const buffer = isReusable ? last.buffer : newExternalBuffer(storage, offset, size, readonly);
  if (buffer === null) return null;
  cache.alias = { buffer, offset };
  return { buffer, byteOffset: 0 };
}

/** Like {@link aliasOf}, but an external buffer is detached, and lets go, when `use` ends. */
export function borrowAlias<T>(
  storage: Storage,
  offset: number,
  size: number,
  readonly: boolean,
  use: (alias: Alias | null) => T,
): T {
  storage.prepareHostAccess();
  if (storage.array !== null) return use(aliasOfArray(storage.array, offset));
  const buffer = newExternalBuffer(storage, offset, size, readonly);
  if (buffer === null) return use(null);
  const { alias } = externalBuffers.get(buffer) as ExternalBuffer;
  try {
    return use({ buffer, byteOffset: 0 });
  } finally {
    backend().exchange.endAlias(alias, buffer);
  }
}
