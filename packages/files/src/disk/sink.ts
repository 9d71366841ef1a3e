/** An open file as a sink of bytes. */

import { newBytes, type Steps, step } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import type { Sink } from '../content.js';
import { moveDirectly } from './direct.js';
import { fs } from './node.js';
import { promised } from './paths.js';

/** Smaller pieces are collected, to spare a system call for each. */
const BUFFER_BYTES = 2 ** 16;

/** Call `flush` last. */
export class FileSink implements Sink {
  readonly #descriptor: number;
  /** `null` for a pipe or a device, which has none. */
  #position: number | null;
  readonly #buffer = newBytes(BUFFER_BYTES);
  #filled = 0;

  constructor(descriptor: number, isRegular: boolean) {
    this.#descriptor = descriptor;
    this.#position = isRegular ? 0 : null;
  }

  *#writeAll(bytes: Uint8Array): Steps<void> {
    for (let at = 0; at < bytes.length; ) {
      const what = [this.#descriptor, bytes, at, bytes.length - at, this.#position] as const;
      const count = yield* step(
        () => fs().writeSync(...what),
        () => promised<number>((done) => fs().write(...what, done)),
      );
      at += count;
      if (this.#position !== null) this.#position += count;
    }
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
