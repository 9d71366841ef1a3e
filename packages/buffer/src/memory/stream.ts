/** Turns what users give as a stream into what the back end takes, and orders memory on it. */

import {
  checkedOptions,
  describe,
  isObject,
  optionNames,
  StridedError,
} from '@strided/layout/internal';
import { type AllocationRef, backend, type StreamArgument } from '../backend/index.js';
import type { Storage } from './storage.js';
import type { StreamLike, StreamOptions } from './types.js';

const STREAM_OPTIONS = /* @__PURE__ */ optionNames<StreamOptions>({ stream: true });

/** The stream in the options of a call that has no other. */
export function streamOption(options: StreamOptions | undefined): StreamLike | null | undefined {
  return options === undefined ? undefined : checkedOptions(options, STREAM_OPTIONS).stream;
}

type MaybeStream = StreamLike | null | undefined;

/** Objects that only wrap a handle, so that holding one does not keep its stream alive. */
export const bareStreams = new WeakSet<object>();

function asHandle(value: unknown): bigint | undefined {
  const handle = Number.isSafeInteger(value) ? BigInt(value as number) : value;
  return typeof handle === 'bigint' && handle >= -1n && handle < 2n ** 63n ? handle : undefined;
}

function handleOfObject(stream: { __cuda_stream__(): Iterable<unknown> }): bigint {
  // A Python object answers with a tuple, which is iterable but no array.
  const answer = stream.__cuda_stream__();
  const [version, value] = isObject(answer) && answer[Symbol.iterator] ? answer : [];
  const handle = asHandle(value);
  if (version !== 0 || handle === undefined || handle < 0n) {
    const message = `__cuda_stream__() must return [0, handle], got ${describe([version, value])}`;
    throw new StridedError('ERR_PROTOCOL', message);
  }
  return handle;
}

/** A stream's handle as the protocols number it: the legacy stream is 1, never 0. */
export function streamHandleOf(stream: StreamLike): bigint {
  const isProducer = isObject(stream) && typeof stream.__cuda_stream__ === 'function';
  const handle = isProducer ? handleOfObject(stream) : asHandle(stream);
  if (handle === undefined) {
    throw new StridedError(
      'ERR_ARGUMENT',
      'a stream must be a Stream, an object with __cuda_stream__ or a handle of -1 or more, ' +
        `got ${describe(stream)}`,
    );
  }
  return handle === 0n ? 1n : handle;
}

/** Validates a stream that may be left out. */
export function streamArgument(stream: MaybeStream): StreamArgument | undefined {
  if (stream === undefined || stream === null) return undefined;
  const handle = streamHandleOf(stream);
  return isObject(stream) && !bareStreams.has(stream) ? { handle, keepAlive: stream } : { handle };
}

/** Like {@link streamArgument}, inside a protocol, where 0 is ambiguous and so forbidden. */
export function protocolStream(stream: MaybeStream): StreamArgument | undefined {
  if (stream === 0 || stream === 0n) {
    const message = 'stream 0 is forbidden here; pass 1 (legacy), 2 (per-thread) or a handle';
    throw new StridedError('ERR_PROTOCOL', message);
  }
  return streamArgument(stream);
}

/** Keeps a stream object, so that {@link streamOf} can give it back. */
export function rememberStream(storage: Storage, stream: MaybeStream): void {
  if (!isObject(stream)) return;
  storage.origin ??= {};
  storage.origin.stream = stream;
}

/** Declares that a new storage's data is already ordered on `stream`. */
export function adoptStream(storage: Storage, stream: MaybeStream): void {
  const argument = streamArgument(stream);
  if (argument === undefined) return;
  backend().streams.adoptStream(storage.reference as AllocationRef, argument);
  rememberStream(storage, stream);
}

/**
 * Orders a new storage between its producer's stream and its consumer's, both ways. A producer that
 * names none may mean the legacy stream, as Numba does.
 */
export function shareStream(
  storage: Storage,
  producer: bigint | null,
  consumer: MaybeStream,
): void {
  const argument = streamArgument(consumer);
  if (storage.size === 0) return;
  const reference = storage.reference as AllocationRef;
  backend().streams.shareStream(reference, { handle: producer ?? 1n }, argument);
  rememberStream(storage, consumer);
}

/** The stream on which the data is ordered: the user's object if there is one, else its handle. */
export function streamOf(storage: Storage): StreamLike | null {
  storage.check();
  const handle = storage.isDeviceAccessible
    ? backend().streams.streamOf(storage.reference as AllocationRef)
    : null;
  const given = storage.origin?.stream;
  if (handle === null || given === undefined) return handle;
  try {
    return streamHandleOf(given) === handle ? given : handle;
  } catch {
    // The user has closed the object; the allocation still holds the stream itself.
    return handle;
  }
}

function withStream(action: 'orderAfter' | 'handTo', storage: Storage, stream: MaybeStream): void {
  const argument = streamArgument(stream);
  storage.check();
  if (argument !== undefined && storage.isDeviceAccessible) {
    backend().streams[action](storage.reference as AllocationRef, argument);
  }
}

/** Makes later use of the memory wait for the work now on `stream`. */
export function orderAfter(storage: Storage, stream: MaybeStream): void {
  withStream('orderAfter', storage, stream);
}

/** Makes `stream` wait for pending work on the memory, and freeing wait for `stream`. */
export function handTo(storage: Storage, stream: MaybeStream): void {
  withStream('handTo', storage, stream);
}

/** Closes a storage, whose freeing will wait for the work now on `stream`. */
export function closeAfter(storage: Storage, stream: MaybeStream): void {
  if (storage.closed) return;
  if (stream !== undefined && storage.reference !== null) {
    orderAfter(storage, stream);
    // The resource's `deallocate` is given this stream.
    if (storage.origin?.resource) storage.origin.freeStream = stream;
  }
  storage.close();
}
