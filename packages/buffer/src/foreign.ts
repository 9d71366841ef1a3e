/** Holds memory that something else allocated. */

import { describe, StridedError } from '@strided/layout/internal';
import { addon } from './addon.js';
import { addressArgument, booleanOption, isObject, optionsOf, sizeArgument } from './arguments.js';
import { checkResource } from './resource.js';
import { Space } from './space.js';
import { type Origin, orClose, Storage } from './storage.js';
import { adoptStream, streamArgument } from './stream.js';
import type { MemoryResource, StreamLike } from './types.js';

/** How external memory is kept valid, and how it is freed. */
export interface HandleOptions {
  /** Is kept alive for as long as the memory is held. */
  owner?: object | null;
  /** Is called once, on this thread, when the last holder lets go. What it throws becomes a warning. */
  release?: (() => void) | null;
  /** Its `deallocate` is called in the same way. It excludes `owner` and `release`. */
  memoryResource?: MemoryResource | null;
  /** The stream on which the data is ordered. */
  stream?: StreamLike | null;
  readonly?: boolean;
}

function refuse(message: string): never {
  throw new StridedError('ERR_ARGUMENT', message);
}

function spaceOfResource(resource: MemoryResource): number {
  if (!resource.isHostAccessible) return Space.device + 4 * Math.max(resource.deviceId, 0);
  return resource.isDeviceAccessible ? Space.unknown : Space.host;
}

/**
 * The function that the addon holds, and calls at the end. It is made here so that it captures
 * `origin` but not the storage, which must stay collectable.
 */
function releaser(
  ptr: bigint,
  size: number,
  origin: Origin,
  release: (() => void) | undefined,
): { run: () => void; isArmed: boolean } {
  const state = {
    isArmed: false,
    run(): void {
      try {
        if (!state.isArmed) return;
        if (release) release();
        else
          origin.memoryResource?.deallocate(ptr, size, {
            stream: origin.freeStream ?? origin.stream,
          });
      } catch (cause) {
        const text = cause instanceof Error ? cause.message : describe(cause);
        const message = `releasing ${size} bytes at 0x${ptr.toString(16)} failed: ${text}`;
        process.emitWarning(new StridedError('ERR_PROTOCOL', message, { cause }));
      }
    },
  };
  return state;
}

/** Wraps `size` bytes at `ptr`. If this throws, the memory is still the caller's. */
export function adoptMemory(
  ptr: bigint,
  size: number,
  options?: HandleOptions,
  space: number = Space.unknown,
): Storage {
  const given = optionsOf(options);
  const owner = given.owner ?? undefined;
  const release = given.release ?? undefined;
  const memoryResource = given.memoryResource ?? undefined;
  const stream = given.stream ?? undefined;
  const readonly = booleanOption('readonly', given.readonly) ?? false;
  const end = addressArgument(ptr) + BigInt(sizeArgument(size));
  if (end >= 2n ** 64n || (ptr === 0n && size > 0)) {
    refuse(`${size} bytes cannot lie at address ${ptr}`);
  }
  if (owner !== undefined && !isObject(owner)) {
    refuse(`owner must be an object, got ${describe(owner)}`);
  }
  if (release !== undefined && typeof release !== 'function') {
    refuse(`release must be a function, got ${describe(release)}`);
  }
  if (memoryResource !== undefined && (owner || release)) {
    refuse('a memoryResource frees its own memory; give it without owner or release');
  }
  const known =
    memoryResource === undefined ? space : spaceOfResource(checkResource(memoryResource));
  const isUnordered = streamArgument(stream)?.handle === -1n;

  const origin: Origin = { owner, memoryResource, stream: isUnordered ? undefined : stream };
  const ending = release || memoryResource ? releaser(ptr, size, origin, release) : undefined;
  const handle = addon().adopt(ptr, size, readonly, known, ending?.run ?? owner, Boolean(ending));
  const storage = new Storage(handle, null, size, known);
  storage.readonly = readonly;
  storage.origin = origin;
  orClose(storage, () => adoptStream(storage, stream));
  if (ending) ending.isArmed = true;
  return storage;
}
