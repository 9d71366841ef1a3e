/** One-use tokens that carry an array to another thread. */

import { hasNativeMemory } from '@strided/buffer/internal/backend';
import { claimStorage, isForThreads, shareStorage } from '@strided/buffer/internal/exchange';
import { duplicateRegion, type Region } from '@strided/buffer/internal/transfer';
import {
  booleanOption,
  checkedOptions,
  checkedSignal,
  describe,
  dtype as dtypeOf,
  isObject,
  onAbort,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { shapedRegion } from './shaping.js';
import type { ShareToken } from './types.js';

const SHARE_OPTIONS = /* @__PURE__ */ optionNames<{ copy?: boolean; signal?: AbortSignal }>({
  copy: true,
  signal: true,
});

function tokenOf({ storage, layout, dtype }: Region, readonly: boolean): ShareToken {
  return {
    memory: shareStorage(storage),
    shape: [...layout.shape],
    stridesInBytes: [...layout.stridesInBytes],
    byteOffset: layout.sliceOffsetInBytes,
    dtype: JSON.stringify(dtype),
    dtypeName: dtype.name,
    readonly,
  };
}

/** Shares the memory itself, or a copy if that is asked for. */
export function share(
  region: Region,
  options?: { copy?: boolean; signal?: AbortSignal },
): ShareToken {
  const given = checkedOptions(options, SHARE_OPTIONS);
  const signal = checkedSignal(given.signal);
  signal?.throwIfAborted();
  const token = newToken(region, booleanOption('copy', given.copy));
  onAbort(signal, releaser(token.memory.id));
  return token;
}

/** It holds the id alone, since a signal may outlast the token's memory by long. */
function releaser(id: string): () => void {
  return () => {
    try {
      claimStorage({ id, base: 0, size: 0 }).close();
    } catch (error) {
      if ((error as StridedError).code !== 'ERR_CLOSED') throw error;
    }
  };
}

function newToken(region: Region, copy: boolean | undefined): ShareToken {
  region.storage.check();
  if (copy === undefined && hasNativeMemory() && !isForThreads(region.storage)) {
    throw new StridedError(
      'ERR_ARGUMENT',
      'an ArrayBuffer belongs to one thread; pass { copy: true } to send a copy, or { copy: false } ' +
        'to let the other thread use these bytes, or allocate with empty()',
    );
  }
  if (copy !== true) return tokenOf(region, region.readonly);
  const duplicate = duplicateRegion(region);
  try {
    return tokenOf(duplicate, false);
  } finally {
    duplicate.storage.close();
  }
}

function isToken(token: unknown): boolean {
  if (!isObject(token) || !isObject(token.memory) || typeof token.dtype !== 'string') return false;
  const { id, base, size } = token.memory;
  const isCount = (value: unknown): boolean =>
    Number.isSafeInteger(value) && (value as number) >= 0;
  return typeof id === 'string' && isCount(base) && isCount(size);
}

function notAToken(token: unknown, cause?: unknown): StridedError {
  const message = `expected a token from share(), got ${describe(token)}`;
  return new StridedError('ERR_ARGUMENT', message, { cause });
}

/** Uses a token up. */
export function claim(token: ShareToken): Region {
  if (!isToken(token)) throw notAToken(token);
  const { memory, shape, stridesInBytes, byteOffset, readonly } = token;
  let spec: string;
  try {
    spec = JSON.parse(token.dtype);
  } catch (cause) {
    throw notAToken(token, cause);
  }
  const shaping = { dtype: dtypeOf(spec), shape, stridesInBytes, byteOffset, readonly };
  return shapedRegion(claimStorage(memory), undefined, shaping);
}

/** Lets go of a token's memory, unless the token has been used. */
export function discard(token: ShareToken): void {
  if (!isToken(token)) throw notAToken(token);
  releaser(token.memory.id)();
}
