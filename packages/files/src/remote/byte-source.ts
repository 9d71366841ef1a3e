/** A blob, or a program's own source, as ranges of bytes. */

import { describe, isObject, messageOf, StridedError } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { isCount } from '../format.js';
import { abortable } from '../parallel.js';
import type { ByteSource } from '../types.js';
import type { Ranges } from './ranges.js';

/** The most that one call of `read` is asked for. */
const PIECE_BYTES = 2 ** 23;

/** Whether a value is a `ByteSource`, or a `Blob` from any realm. */
export function isReadInParts(value: unknown): value is Blob | ByteSource {
  if (!isObject(value) || !('size' in value)) return false;
  return typeof value.read === 'function' || typeof value.arrayBuffer === 'function';
}

function checkedBytes(bytes: unknown, length: number, label: string): Uint8Array {
  const isBytes = ArrayBuffer.isView(bytes) && Symbol.toStringTag in bytes;
  if (!isBytes || bytes[Symbol.toStringTag] !== 'Uint8Array') {
    const message = `read() of ${label} must give a Uint8Array, got ${describe(bytes)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  if (bytes.byteLength === length) return bytes as Uint8Array;
  const message = `cannot read ${label}: it gave ${bytes.byteLength} bytes, when it was asked for ${length}`;
  throw new StridedError('ERR_IO', message);
}

/** Nothing that the source gives is trusted, and it need not heed its signal. */
export function rangesOfSource(source: ByteSource, label = 'the source given'): Ranges {
  const { size } = source;
  if (!isCount(size)) {
    const message = `the size of ${label} must be a whole number of bytes, got ${describe(size)}`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  async function read(at: number, length: number, signal?: AbortSignal): Promise<unknown> {
    try {
      return await source.read(at, length, { signal });
    } catch (cause) {
      const message = `cannot read ${label}: ${quoted(messageOf(cause))}`;
      throw new StridedError('ERR_IO', message, { cause });
    }
  }
  return {
    label,
    size,
    async *chunks(start, end, signal) {
      for (let at = start; at < end; at += PIECE_BYTES) {
        const length = Math.min(end - at, PIECE_BYTES);
        signal?.throwIfAborted();
        yield checkedBytes(await abortable(read(at, length, signal), signal), length, label);
      }
    },
  };
}

/** A browser refuses to read a `File` that has changed since it was chosen. */
export function rangesOfBlob(blob: Blob & { name?: string }): Ranges {
  const read = async (offset: number, length: number): Promise<Uint8Array> =>
    new Uint8Array(await blob.slice(offset, offset + length).arrayBuffer());
  return rangesOfSource(
    { size: blob.size, read },
    blob.name ? quoted(blob.name) : 'the Blob given',
  );
}
