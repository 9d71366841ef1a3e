/** Copies and fills of whole buffers. */

import { describe, StridedError, trustedLayout } from '@strided/layout/internal';
import { optionsOf } from './arguments.js';
import { copyRegion, fillRegion } from './copy.js';
import type { CopySettings } from './copy-settings.js';
import { isBytes, storageOfBytes } from './js-memory.js';
import { bytesOf } from './region.js';
import { Space } from './space.js';
import { Storage } from './storage.js';
import { streamArgument } from './stream.js';
import type { Bytes, StreamOptions } from './types.js';

function settingsOf(options: StreamOptions | undefined): CopySettings | undefined {
  const stream = streamArgument(optionsOf(options).stream);
  return stream && { stream };
}

/** Copies all of `src` to `dst`, which must be of the same size. */
export function copyBytes(dst: Storage, src: Storage, options?: StreamOptions): void {
  const settings = settingsOf(options);
  if (dst.size !== src.size) {
    throw new StridedError(
      'ERR_BOUNDS',
      `cannot copy ${src.size} bytes to a buffer of ${dst.size}; to copy a part, use views`,
    );
  }
  copyRegion(bytesOf(dst), bytesOf(src), settings);
}

function patternBytes(pattern: number | Bytes): Uint8Array {
  if (typeof pattern === 'number' && pattern === (pattern & 0xff)) return Uint8Array.of(pattern);
  if (!isBytes(pattern)) {
    const message = `a pattern must be a byte from 0 to 255, or bytes, got ${describe(pattern)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  const source = storageOfBytes(pattern);
  try {
    const bytes = new Uint8Array(source.size);
    copyBytes(new Storage(0, bytes, bytes.length, Space.host), source);
    return bytes;
  } finally {
    source.close();
  }
}

/** Repeats `pattern` over all of `dst`. */
export function fillBytes(dst: Storage, pattern: number | Bytes, options?: StreamOptions): void {
  const settings = settingsOf(options);
  const item = patternBytes(pattern);
  if (dst.size % item.length !== 0) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `a pattern of ${item.length} bytes cannot fill ${dst.size}; its length must divide the size`,
    );
  }
  const layout = trustedLayout([dst.size / item.length], [item.length], item.length, 0);
  fillRegion({ ...bytesOf(dst), layout }, item, settings);
}
