/** Copies and fills of whole buffers. */

import { describe, StridedError, trustedLayout } from '@strided/layout/internal';
import type { CopySettings } from '../backend/index.js';
import { type Bytes, isBytes, storageOfBytes } from '../exchange/index.js';
import {
  type Storage,
  type StreamOptions,
  storageOverArray,
  streamArgument,
  streamOption,
} from '../memory/index.js';
import { bytesOf, copyRegion, fillRegion } from '../transfer/index.js';

function settingsOf(options: StreamOptions | undefined): CopySettings | undefined {
  const stream = streamArgument(streamOption(options));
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
    copyBytes(storageOverArray(bytes, bytes.length), source);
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
