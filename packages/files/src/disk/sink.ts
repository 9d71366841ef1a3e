/** An open file as a sink of bytes. */

import { newBytes, type Steps, step } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { moveDirectly } from './direct.js';
import { fs } from './node.js';
import { promised } from './paths.js';

/** Smaller pieces are collected, to spare a system call for each. */
const BUFFER_BYTES = 2 ** 16;

/** Takes a file's bytes, in order. */
export interface Sink {
  /** They are valid only until this ends. */
  write(bytes: Uint8Array): Steps<void>;
  /** Replaces bytes that it took in one piece, at `position`. A pipe cannot. */
  rewrite?(bytes: Uint8Array, position: number): Steps<void>;
  /** Takes a C-contiguous array from its own memory. It gives false, having taken none, if it cannot. */
  writeArray?(array: StridedMemoryView): Steps<boolean>;
}

/** Call `flush` last. */
export class FileSink implements Sink {
  readonly #descriptor: number;
  /** `null` for a pipe or a device, which has none. */
  #position: number | null;
  readonly #buffer = newBytes(BUFFER_BYTES);
  #filled = 0;
  readonly rewrite: Sink['rewrite'];

  /** It writes from `position`. */
  constructor(descriptor: number, position: number | null) {
    this.#descriptor = descriptor;
    this.#position = position;
    this.rewrite = position === null ? undefined : this.#rewrite;
  }

  *#writeAt(bytes: Uint8Array, position: number | null): Steps<void> {
    for (let at = 0; at < bytes.length; ) {
      const place = position === null ? null : position + at;
      const what = [this.#descriptor, bytes, at, bytes.length - at, place] as const;
      at += yield* step(
        () => fs().writeSync(...what),
        () => promised<number>((done) => fs().write(...what, done)),
      );
    }
  }

  *#writeAll(bytes: Uint8Array): Steps<void> {
    yield* this.#writeAt(bytes, this.#position);
    if (this.#position !== null) this.#position += bytes.length;
  }

  *#rewrite(bytes: Uint8Array, position: number): Steps<void> {
    const inBuffer = position - (this.#position as number);
    if (inBuffer >= 0) this.#buffer.set(bytes, inBuffer);
    else yield* this.#writeAt(bytes, position);
  }

  *flush(): Steps<void> {
    yield* this.#writeAll(this.#buffer.subarray(0, this.#filled));
    this.#filled = 0;
  }

  *write(bytes: Uint8Array): Steps<void> {
    if (this.#filled + bytes.length > BUFFER_BYTES) yield* this.flush();
    if (bytes.length > BUFFER_BYTES) return yield* this.#writeAll(bytes);
    this.#buffer.set(bytes, this.#filled);
    this.#filled += bytes.length;
  }

  *writeArray(array: StridedMemoryView): Steps<boolean> {
    yield* this.flush();
    if (this.#position === null) return false;
    const isWritten = yield* moveDirectly(this.#descriptor, this.#position, 'write', array);
    if (isWritten) this.#position += array.size * array.itemsize;
    return isWritten;
  }
}
