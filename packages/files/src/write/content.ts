/** A header and arrays, as the bytes of a file. */

import { type DType, newBytes, piecesOf, runNow, type Steps } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import { copying, FEW_BYTES } from '../copy.js';
import type { Sink } from '../disk/sink.js';
import { type Tally, tallyFor, WATCHED_BYTES } from '../progress.js';
import type { OnProgress } from '../types.js';
import { bytesIn, type Savable } from './savable.js';

/** What is rearranged, or fetched from a GPU, at a time. It is all the memory that a save takes. */
const PIECE_BYTES = 2 ** 23;

/** The arrays follow the header, each in C order. */
export interface Content {
  header: Uint8Array;
  arrays: Savable[];
}

/** The size of the file. */
export function sizeOfContent({ header, arrays }: Content): number {
  return arrays.reduce((size, array) => size + bytesIn(array), header.length);
}

/** All of it, in memory. */
export function encodeContent(content: Content, onProgress?: OnProgress): Uint8Array<ArrayBuffer> {
  const { header, arrays } = content;
  const bytes = newBytes(sizeOfContent(content));
  const tally = tallyFor(bytes.length - header.length, onProgress);
  bytes.set(header);
  let byteOffset = header.length;
  for (const { dtype, eachPiece } of arrays) {
    // biome-ignore lint/correctness/useYield: nothing waits.
    const encoding = eachPiece(function* (piece) {
      const to = StridedMemoryView.fromTypedArray(bytes, { dtype, shape: piece.shape, byteOffset });
      to.copyFrom(piece, { cast: true });
      byteOffset += to.size * to.itemsize;
      tally?.(to.size * to.itemsize);
    });
    runNow(encoding);
  }
  return bytes;
}

/** Writes contents in pieces. It keeps its scratch memory from one to the next. */
export class ContentWriter {
  readonly #tally: Tally | undefined;
  #scratch = newBytes(0);

  /** `onProgress` is told of the bytes of the arrays in all of `contents`. */
  constructor(contents: Iterable<Content> = [], onProgress?: OnProgress) {
    let total = 0;
    for (const content of contents) total += sizeOfContent(content) - content.header.length;
    this.#tally = tallyFor(total, onProgress);
  }

  *#writeCopies(view: StridedMemoryView, dtype: DType, sink: Sink): Steps<void> {
    for (const layout of piecesOf(view.layout, PIECE_BYTES / dtype.itemsize)) {
      const size = layout.volume * dtype.itemsize;
      if (this.#scratch.length < size)
        this.#scratch = newBytes(Math.max(size, Math.min(2 * size, PIECE_BYTES)));
      const bytes = this.#scratch.subarray(0, size);
      const to = StridedMemoryView.fromTypedArray(bytes, { dtype, shape: layout.shape });
      const from = view.view({ layout });
      // A copy leaves a record's padding alone, where an earlier piece would show.
      if (dtype.fields !== null) bytes.fill(0);
      yield* copying(to, from);
      yield* sink.write(bytes);
      this.#tally?.(size);
    }
  }

  *#writeView(view: StridedMemoryView, dtype: DType, sink: Sink): Steps<void> {
    const isReady =
      dtype.equals(view.dtype) &&
      view.layout.isContiguousC &&
      view.size * view.itemsize >= FEW_BYTES;
    if (!isReady || !sink.writeArray) return yield* this.#writeCopies(view, dtype, sink);
    for (const layout of piecesOf(
      view.layout,
      this.#tally ? WATCHED_BYTES / dtype.itemsize : view.size,
    )) {
      const piece = view.view({ layout });
      if (yield* sink.writeArray(piece)) this.#tally?.(piece.size * piece.itemsize);
      else yield* this.#writeCopies(piece, dtype, sink);
    }
  }

  *write({ header, arrays }: Content, sink: Sink): Steps<void> {
    yield* sink.write(header);
    for (const { dtype, eachPiece } of arrays)
      yield* eachPiece((piece) => this.#writeView(piece, dtype, sink));
  }
}
