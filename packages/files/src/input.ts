/** Bytes to read tensors from, wherever they are. */

import { newBytes, type Steps } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { cutShort } from './errors.js';
import { pause } from './pause.js';

/** What is read at a time to be thrown away. */
const SKIPPED_BYTES = 2 ** 22;

/** Some bytes, from first to last. */
export interface Reader {
  /** Fills `target` with the next of them. */
  read(target: Uint8Array): Steps<void>;
  /** The same for a dense array with one axis. It gives false, having taken none, if it cannot. */
  readInto?(array: StridedMemoryView): Steps<boolean>;
  /** Checks whatever can be checked only at the end. */
  finish?(): Steps<void>;
  /** Frees what it holds, whether it has finished or not. */
  close?(): void;
}

/** The bytes of a file, as a format sees them. */
export interface Input {
  /** Names it in messages. */
  readonly label: string;
  readonly size: number;
  /** Where each read is a request that must be awaited: a guess at the size of the header. Else 0. */
  readonly ahead: number;
  /** Reads a range that the caller has checked. */
  reader(start: number, end: number): Reader;
}

/** A file, a server's file, a blob, or bytes in memory. */
export interface OpenInput extends Input {
  reader(start: number, end: number, signal?: AbortSignal): Reader;
  /** All of it in memory, if arrays are to alias that. */
  readonly memory?: StridedMemoryView;
  /** Whether that is a mapping, of which nothing is read unasked. */
  readonly isMapped?: boolean;
  /** Throws if the bytes are not those that were opened. */
  check?(): void;
  /** The same for a check that must be awaited, which follows the reading of a tensor. */
  confirm?(signal?: AbortSignal): Steps<void>;
  close(): void;
}

/** Whether it can only be read asynchronously, and each read costs a request. */
export function isRemote(source: Input): boolean {
  return source.ahead > 0;
}

/** The same bytes, whose reads `signal` aborts. */
export function abortedBy(source: OpenInput, signal: AbortSignal | undefined): Input {
  const { label, size, ahead } = source;
  return { label, size, ahead, reader: (start, end) => source.reader(start, end, signal) };
}

/** Gives a reader to `use`, and then closes it. */
export function* reading<T>(reader: Reader, use: (reader: Reader) => Steps<T>): Steps<T> {
  try {
    return yield* use(reader);
  } finally {
    reader.close?.();
  }
}

/** Fills `target` from `position`, which the caller has checked. */
function* readAt(source: Input, target: Uint8Array, position: number): Steps<void> {
  if (target.length === 0) return;
  yield* reading(source.reader(position, position + target.length), (from) => from.read(target));
}

/** A private copy of `length` bytes at `position`, which are `what`. */
export function* bytesAt(
  source: Input,
  position: number,
  length: number,
  what: string,
): Steps<Uint8Array> {
  if (position + length > source.size)
    throw cutShort(source.label, source.size, what, position + length);
  const bytes = newBytes(length);
  yield* readAt(source, bytes, position);
  return bytes;
}

/** Reads `count` bytes, and drops them. */
export function* skip(reader: Reader, count: number): Steps<void> {
  if (count <= 0) return;
  const scratch = newBytes(Math.min(count, SKIPPED_BYTES));
  for (let left = count; left > 0; left -= scratch.length) {
    if (left < count) yield* pause();
    yield* reader.read(scratch.subarray(0, left));
  }
}

function* readAround(
  source: Input,
  kept: Uint8Array,
  from: number,
  target: Uint8Array,
  start: number,
): Steps<void> {
  const end = start + target.length;
  const low = Math.min(Math.max(from, start), end);
  const high = Math.min(Math.max(from + kept.length, start), end);
  if (start < low) yield* readAt(source, target.subarray(0, low - start), start);
  if (low < high) target.set(kept.subarray(low - from, high - from), low - start);
  if (high < end) yield* readAt(source, target.subarray(high - start), high);
}

/** The same input, with up to `length` bytes from `from` read now, so that small reads there are free. */
export function* keeping(source: Input, from: number, length: number): Steps<Input> {
  const { label, size, ahead } = source;
  if (from >= size || length === 0) return source;
  const kept = yield* bytesAt(source, from, Math.min(length, size - from), 'its header');
  const read = (target: Uint8Array, start: number): Steps<void> =>
    readAround(source, kept, from, target, start);
  return { label, size, ahead, reader: (start) => readerBy(read, start) };
}

/** {@link keeping}, where that spares requests. */
export function* readingAhead(source: Input, from: number, length: number): Steps<Input> {
  return isRemote(source) ? yield* keeping(source, from, length) : source;
}

/** A reader that goes on from `start`, by a function that reads anywhere. */
export function readerBy(
  read: (target: Uint8Array, position: number) => Steps<void>,
  start: number,
): Reader {
  let position = start;
  return {
    read(target) {
      position += target.length;
      return read(target, position - target.length);
    },
  };
}

/** What `steps` make of a source. If that has changed, neither their result nor their error means anything. */
export function* unchanged<T>(source: OpenInput, steps: Steps<T>): Steps<T> {
  try {
    return yield* steps;
  } finally {
    source.check?.();
  }
}

/** To read numbers from. */
export function dataOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

/** Reads on from `start`, for a header whose end is not known. It asks for no more than it is asked. */
export function readerOfHeader(source: Input, start: number): Reader {
  return readerBy((target, position) => readAt(source, target, position), start);
}
