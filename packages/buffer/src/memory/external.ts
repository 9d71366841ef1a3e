/** Holds memory that something else allocated. */

import {
  addressArgument,
  booleanOption,
  checkedOptions,
  describe,
  isObject,
  messageOf,
  optionNames,
  StridedError,
  sizeArgument,
} from '@strided/layout/internal';
import { backend, type Location } from '../backend/index.js';
import { makeRoom } from './collector.js';
import { warn } from './engine.js';
import { checkResource, locationOf } from './resource.js';
import { closeOnError, type Origin, Storage } from './storage.js';
import { adoptStream, streamArgument } from './stream.js';
import type { Resource, StreamLike } from './types.js';

const EXTERNAL_OPTIONS = /* @__PURE__ */ optionNames<ExternalOptions>({
  owner: true,
  release: true,
  memoryResource: true,
  stream: true,
  readonly: true,
});

/** How external memory is kept valid, and how it is freed. */
export interface ExternalOptions {
  /** Is kept alive for as long as the memory is held. */
  owner?: object | null;
  /** Is called once, on this thread, when the last holder lets go. What it throws becomes a warning. */
  release?: (() => void) | null;
  memoryResource?: Resource | null;
  /** The stream on which the data is ordered. */
  stream?: StreamLike | null;
  readonly?: boolean;
}

function refuse(message: string): never {
  throw new StridedError('ERR_ARGUMENT', message);
}

/**
 * The function that the back end holds, and calls at the end. It is made here so that it captures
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
          (origin.resource as Resource).deallocate(ptr, size, {
            stream: origin.freeStream ?? origin.stream,
          });
      } catch (cause) {
        const message = `releasing ${size} bytes at 0x${ptr.toString(16)} failed: ${messageOf(cause)}`;
        warn(new StridedError('ERR_PROTOCOL', message, { cause }));
      }
    },
  };
  return state;
}

/** Wraps `size` bytes at `ptr`. If this throws, the memory is still the caller's. */
export function adoptMemory(
  ptr: bigint,
  size: number,
  options?: ExternalOptions,
  presumed: Location = 'unknown',
): Storage {
  const given = checkedOptions(options, EXTERNAL_OPTIONS);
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
  const location =
    memoryResource === undefined ? presumed : locationOf(checkResource(memoryResource));
  const isUnordered = streamArgument(stream)?.handle === -1n;

  const origin: Origin = {
    keepAlive: owner,
    resource: memoryResource,
    stream: isUnordered ? undefined : stream,
  };
  const ending = release || memoryResource ? releaser(ptr, size, origin, release) : undefined;
  makeRoom();
  const reference = backend().allocations.adopt({
    address: ptr,
    size,
    readonly,
    location,
    keepAlive: owner,
    release: ending?.run,
  });
  const storage = new Storage(
    reference,
    null,
    size,
    typeof location === 'string' ? null : location,
  );
  storage.readonly = readonly;
  storage.origin = origin;
  closeOnError(storage, () => adoptStream(storage, stream));
  if (ending) ending.isArmed = true;
  return storage;
}
