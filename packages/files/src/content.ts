/** A header and arrays, as the bytes of a file. */

import { type DType, newBytes, piecesOf, type Steps, step } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';

/** What is rearranged, or fetched from a GPU, at a time. It is all the memory that a save takes. */
const PIECE_BYTES = 2 ** 23;

/** Below this a copy costs less than a system call, or than waking a thread. */
const FEW_BYTES = 2 ** 14;

/** The arrays follow the header, each in C order and as its `dtype`, which may differ in byte order. */
export interface Content {
  header: Uint8Array;
  arrays: { view: StridedMemoryView; dtype: DType }[];
}

/** Takes a file's bytes, in order. */
export interface Sink {
  /** They are valid only until this ends. */
  write(bytes: Uint8Array): Steps<void>;
  /** Replaces bytes that it took in one piece, at `position`. A pipe cannot. */
  rewrite?(bytes: Uint8Array, position: number): Steps<void>;
  /** Takes a C-contiguous array from its own memory. It gives false, having taken none, if it cannot. */
  writeArray?(array: StridedMemoryView): Steps<boolean>;
}

/** The size of the file. */
export function sizeOfContent({ header, arrays }: Content): number {
  return arrays.reduce((size, { view }) => size + view.size * view.itemsize, header.length);
}

/** All of it, in memory. */
export function encodeContent(content: Content): Uint8Array<ArrayBuffer> {
  const { header, arrays } = content;
  const bytes = newBytes(sizeOfContent(content));
  bytes.set(header);
  let byteOffset = header.length;
  for (const { view, dtype } of arrays) {
    const to = StridedMemoryView.fromTypedArray(bytes, { dtype, shape: view.shape, byteOffset });
    to.copyFrom(view, { cast: true });
    byteOffset += view.size * view.itemsize;
  }
  return bytes;
}

/** Writes contents in pieces. It keeps its scratch memory from one to the next. */
export class ContentWriter {
  #scratch = newBytes(0);

  *write({ header, arrays }: Content, sink: Sink): Steps<void> {
    yield* sink.write(header);
    for (const { view, dtype } of arrays) {
      const isReady =
        dtype.equals(view.dtype) &&
        view.layout.isContiguousC &&
        view.size * view.itemsize >= FEW_BYTES;
      if (isReady && sink.writeArray && (yield* sink.writeArray(view))) continue;
      for (const layout of piecesOf(view.layout, PIECE_BYTES / dtype.itemsize)) {
        const size = layout.volume * dtype.itemsize;
        if (this.#scratch.length < size)
          this.#scratch = newBytes(Math.max(size, Math.min(2 * size, PIECE_BYTES)));
        const bytes = this.#scratch.subarray(0, size);
        const to = StridedMemoryView.fromTypedArray(bytes, { dtype, shape: layout.shape });
        const from = view.view({ layout });
        // A copy leaves a record's padding alone, where an earlier piece would show.
        if (dtype.fields !== null) bytes.fill(0);
        const copy = (): unknown => to.copyFrom(from, { cast: true });
        if (size < FEW_BYTES) copy();
        else yield* step(copy, () => to.copyFromAsync(from, { cast: true }));
        yield* sink.write(bytes);
      }
    }
  }
}
