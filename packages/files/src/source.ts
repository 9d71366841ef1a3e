/** Bytes to read tensors from, wherever they are. */

import { isBytes } from '@strided/buffer/internal/exchange';
import { describe, newBytes, runNow, type Steps, StridedError } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import { cutShort } from './errors.js';

/** A file, or bytes in memory. */
export interface ByteSource {
  /** Names it in messages. */
  readonly label: string;
  readonly size: number;
  /** All of it in memory, if arrays are to alias that. */
  readonly memory: StridedMemoryView | undefined;
  /** Whether that is a mapping, of which nothing is read unasked. */
  readonly isMapped: boolean;
  /** Fills `target` from `position`, which the caller has checked. */
  read(target: Uint8Array, position: number): Steps<void>;
  /** Fills a new array in one go, if it can. */
  readInto?(array: StridedMemoryView, position: number): Steps<boolean>;
  /** Makes {@link check} exact, for a source that stays open while the program goes on. */
  watch?(): Steps<void>;
  /** Throws if the bytes are not those that were opened. */
  check?(): void;
  /** Another hold on the same bytes, which is closed apart. */
  retain(): ByteSource;
  close(): void;
}

/** A private copy of `length` bytes at `position`, which are `what`. */
export function bytesAt(
  source: ByteSource,
  position: number,
  length: number,
  what: string,
): Uint8Array {
  if (position + length > source.size)
    throw cutShort(source.label, source.size, what, position + length);
  const bytes = newBytes(length);
  runNow(source.read(bytes, position));
  return bytes;
}

/** What `read` makes of a source. If that has changed, neither its result nor its error means anything. */
export function unchanged<T>(source: ByteSource, read: () => T): T {
  try {
    return read();
  } finally {
    source.check?.();
  }
}

/** To read numbers from. */
export function dataOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

function sourceOver(memory: StridedMemoryView): ByteSource {
  return {
    label: `the ${memory.size} bytes given`,
    size: memory.size,
    memory,
    isMapped: false,
    *read(target, position) {
      if (target.length === 0) return;
      const part = memory.sliced(`${position}:${position + target.length}`);
      part.borrow((bytes) => target.set(bytes as Uint8Array), { copy: false });
    },
    retain: () => sourceOver(memory.retain()),
    close: () => memory.close(),
  };
}

/** The source for bytes that a program has. */
export function sourceOfBytes(bytes: unknown, readonly: boolean): ByteSource {
  if (!isBytes(bytes)) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `expected a path, a file: URL or bytes, got ${describe(bytes)}`,
    );
  }
  return sourceOver(StridedMemoryView.fromTypedArray(bytes, { dtype: 'uint8', readonly }));
}
