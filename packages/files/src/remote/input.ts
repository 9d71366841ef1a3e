/** Ranges of bytes as an input, whose steps can only be awaited. */

import { type Steps, StridedError, slice, step } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import type { OpenInput, Reader } from '../input.js';
import { merging, SMALL_READ } from './merge.js';
import type { Chunks, Ranges } from './ranges.js';
import type { Slots } from './slots.js';

/** The synchronous form of every step here. */
export function refuseToWait(): never {
  throw new StridedError(
    'ERR_ARGUMENT',
    "a URL, a Blob or a program's own source can only be read asynchronously; use the call whose name ends in Async",
  );
}

function readerOf(chunks: Chunks): Reader {
  let rest: Uint8Array = new Uint8Array(0);
  async function take(size: number, put: (bytes: Uint8Array, at: number) => void): Promise<true> {
    for (let at = 0; at < size; ) {
      if (rest.length === 0) rest = (await chunks.next()).value as Uint8Array;
      const part = rest.subarray(0, size - at);
      put(part, at);
      rest = rest.subarray(part.length);
      at += part.length;
    }
    return true;
  }
  return {
    *read(target) {
      yield* step(refuseToWait, () => take(target.length, (bytes, at) => target.set(bytes, at)));
    },
    *readInto(array: StridedMemoryView): Steps<boolean> {
      if (array.isDeviceAccessible) return false;
      const target = array.view({ dtype: 'uint8' });
      const put = (bytes: Uint8Array, at: number): unknown =>
        target.sliced(slice(at, at + bytes.length)).copyFrom(bytes);
      return yield* step(refuseToWait, () => take(target.size, put));
    },
    close: () => void chunks.return(),
  };
}

/** A large range is read as it arrives. Small ones that are asked for together may share a request. */
export function inputOfRanges(ranges: Ranges, ahead: number, slots: Slots): OpenInput {
  async function* inTurn(start: number, end: number, signal?: AbortSignal): Chunks {
    await slots.take(signal);
    try {
      yield* ranges.chunks(start, end, signal);
    } finally {
      slots.giveBack();
    }
  }
  const readSmall = merging(inTurn);
  async function* merged(start: number, end: number, signal?: AbortSignal): Chunks {
    yield await readSmall(start, end, signal);
  }
  return {
    label: ranges.label,
    size: ranges.size,
    ahead,
    reader: (start, end, signal) =>
      readerOf((end - start > SMALL_READ ? inTurn : merged)(start, end, signal)),
    confirm: (signal) => step(refuseToWait, async () => ranges.confirm?.(signal)),
    close() {},
  };
}
