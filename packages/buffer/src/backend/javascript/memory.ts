/** The bytes under one side of a copy. */

import { StridedError, type TypedArray } from '@strided/layout/internal';

/** A typed array's own window. Each view of it takes as long to make as a short copy, so it waits for its first use. */
export class Memory {
  readonly buffer: ArrayBufferLike;
  readonly start: number;
  readonly size: number;
  readonly #array: TypedArray;
  #bytes: Uint8Array | undefined;
  #data: DataView | undefined;

  constructor(array: TypedArray) {
    this.buffer = array.buffer;
    this.start = array.byteOffset;
    this.size = array.byteLength;
    this.#array = array;
  }

  get bytes(): Uint8Array {
    this.#bytes ??= new Uint8Array(this.buffer, this.start, this.size);
    return this.#bytes;
  }

  /** It reads at any alignment, and keeps each loop to one type. */
  get data(): DataView {
    this.#data ??= new DataView(this.buffer, this.start, this.size);
    return this.#data;
  }

  get isShared(): boolean {
    return this.buffer[Symbol.toStringTag] === 'SharedArrayBuffer';
  }

  /** Throws if the buffer was detached, or shrank, while an async copy was waiting for its turn. */
  checkAttached(): void {
    if (this.#array.byteLength >= this.size) return;
    throw new StridedError(
      'ERR_CLOSED',
      `the ArrayBuffer under ${this.size} bytes was detached during a copy; await the copy before ` +
        'you transfer the buffer, or grow its WebAssembly memory',
    );
  }
}
