/** Ranges of bytes as an input, whose steps can only be awaited. */

import { countDropped } from '@strided/buffer/internal/memory';
import { type Steps, StridedError, step } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import { FEW_BYTES } from '../copy.js';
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

/** What a reader has before its first chunk. */
const NOTHING = /* @__PURE__ */ new Uint8Array(0);

class ChunkReader implements Reader {
  readonly #chunks: Chunks;
  #rest: Uint8Array = NOTHING;

  constructor(chunks: Chunks) {
    this.#chunks = chunks;
  }

  async #take(size: number, put: (bytes: Uint8Array, at: number) => unknown): Promise<void> {
    for (let at = 0; at < size; ) {
      if (this.#rest.length === 0) this.#rest = (await this.#chunks.next()).value as Uint8Array;
      const part = this.#rest.subarray(0, size - at);
      put(part, at);
      this.#rest = this.#rest.subarray(part.length);
      at += part.length;
      countDropped(part.length);
    }
  }

  /** Another thread copies, since waiting for new pages takes as long as all the work of `fetch`. */
  async #takeInto(out: StridedMemoryView): Promise<true> {
    const parts: Uint8Array[] = [];
    await this.#take(out.size, (part) => parts.push(part));
    if (parts.length === 1 && out.size < FEW_BYTES) out.copyFrom(parts[0]);
    else await StridedMemoryView.concatAsync(parts, { out });
    return true;
  }

  read(target: Uint8Array): Steps<void> {
    return step(refuseToWait, () =>
      this.#take(target.length, (bytes, at) => target.set(bytes, at)),
    );
  }

  *readInto(array: StridedMemoryView): Steps<boolean> {
    if (array.isDeviceAccessible) return false;
    return yield* step(refuseToWait, () => this.#takeInto(array.view({ dtype: 'uint8' })));
  }

  close(): void {
    void this.#chunks.return();
  }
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
      new ChunkReader((end - start > SMALL_READ ? inTurn : merged)(start, end, signal)),
    confirm: (signal) => step(refuseToWait, async () => ranges.confirm?.(signal)),
    close() {},
  };
}
