/** Moves a tensor's items from a reader into an array. */

import {
  type DType,
  dtype as dtypeOf,
  newBytes,
  type Steps,
  type StridedLayout,
  slice,
} from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import { copying } from '../copy.js';
import type { Decoder } from '../format.js';
import type { Reader } from '../input.js';
import type { Tally } from '../progress.js';
import type { Request } from './request.js';
import { spanOf } from './strides.js';

/** What is read at a time to be checked, cast or sent to a GPU. */
export const STAGED_BYTES = 2 ** 21;

/** The values that are decoded at a time. Their blocks stay in the cache. */
const DECODED_VALUES = 2 ** 19;

/** What is read, and who watches. */
export interface Filling extends Pick<Request, 'stream' | 'signal'> {
  /** That of the items in the file. */
  dtype: DType;
  /** If the array is to get the values that they stand for. */
  decoder?: Decoder;
  tally?: Tally;
  /** What goes straight into the array between two looks at `signal`, and two reports. */
  directBytes: number;
}

/** Some items of an array with one axis. Most often they are all of it. */
export function partOf(array: StridedMemoryView, start: number, end: number): StridedMemoryView {
  return start === 0 && end >= array.size ? array : array.sliced(slice(start, end));
}

/** It keeps its scratch memory from one array to the next. */
export class Filler {
  readonly #filling: Filling;
  #bytes: Uint8Array | undefined;
  #values: Uint8Array | undefined;

  constructor(filling: Filling) {
    this.#filling = filling;
  }

  *#staged(reader: Reader, size: number): Steps<Uint8Array> {
    this.#filling.signal?.throwIfAborted();
    if (this.#bytes === undefined || this.#bytes.length < size) this.#bytes = newBytes(size);
    const bytes = this.#bytes.subarray(0, size);
    yield* reader.read(bytes);
    return bytes;
  }

  #copy(to: StridedMemoryView, from: StridedMemoryView): Steps<void> {
    // As opaque items, records have their padding written too.
    const isRecord = to.dtype.fields !== null && to.dtype.equals(from.dtype);
    const raw = { dtype: isRecord ? dtypeOf(to.dtype.typestr) : undefined };
    const [dst, src] = isRecord ? [to.view(raw), from.view(raw)] : [to, from];
    return copying(dst, src, this.#filling.stream);
  }

  *#decode(to: StridedMemoryView, blocks: StridedMemoryView, decoder: Decoder): Steps<void> {
    if (to.dtype.name === 'float32' && !to.dtype.isByteSwapped && !to.isDeviceAccessible)
      return yield* decoder.decode(to, blocks);
    if (this.#values === undefined || this.#values.length < 4 * to.size)
      this.#values = newBytes(4 * to.size);
    const shaping = { dtype: 'float32', shape: to.shape };
    const values = StridedMemoryView.fromTypedArray(this.#values, shaping);
    yield* decoder.decode(values, blocks);
    yield* this.#copy(to, values);
  }

  /** Gives how many of the array's first items it could read with no copy between. */
  *#fillDirectly(reader: Reader, array: StridedMemoryView): Steps<number> {
    const { dtype, signal, tally, directBytes } = this.#filling;
    if (reader.readInto === undefined || !dtype.equals(array.dtype)) return 0;
    const count = Math.min(Math.ceil(directBytes / dtype.itemsize), array.size);
    for (let at = 0; at < array.size; at += count) {
      signal?.throwIfAborted();
      const to = partOf(array, at, at + count);
      if (!(yield* reader.readInto(to))) return at;
      tally?.(to.size * dtype.itemsize);
    }
    return array.size;
  }

  /** Fills a dense array with one axis from the reader's next items. */
  *fill(reader: Reader, array: StridedMemoryView): Steps<void> {
    const { dtype, decoder, tally } = this.#filling;
    const count = decoder ? DECODED_VALUES : Math.ceil(STAGED_BYTES / dtype.itemsize);
    for (let at = yield* this.#fillDirectly(reader, array); at < array.size; at += count) {
      const to = partOf(array, at, at + count);
      const bytes = yield* this.#staged(
        reader,
        (to.size / (decoder?.values ?? 1)) * dtype.itemsize,
      );
      const from = StridedMemoryView.fromTypedArray(bytes, { dtype });
      yield* decoder ? this.#decode(to, from, decoder) : this.#copy(to, from);
      tally?.(bytes.length);
    }
  }

  /** The same for items with gaps between them. The reader is at the first item of `box`. */
  *gather(reader: Reader, array: StridedMemoryView, box: StridedLayout): Steps<void> {
    const { dtype, tally } = this.#filling;
    const { shape, strides } = box;
    const bytes = yield* this.#staged(reader, spanOf(box));
    const from = StridedMemoryView.fromTypedArray(bytes, { dtype, shape, strides });
    yield* this.#copy(array.reshaped(shape), from);
    tally?.(box.volume * dtype.itemsize);
  }
}
