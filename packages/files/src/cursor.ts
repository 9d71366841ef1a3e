/** Reads a header whose length shows only as it is parsed. */

import { newBytes, type Steps } from '@strided/layout/internal';
import { cutShort, malformed, pastLimit } from './errors.js';
import { dataOf, type Reader } from './input.js';
import { checkHeap, LONGEST_PARSED_HEADER, MOST_VALUES } from './limits.js';
import { pause } from './pause.js';

/** What is read at a time. A header under 1 MB takes two reads, and under 1 MiB is read in vain. */
const FIRST_BYTES = 2 ** 16;
const LATER_BYTES = 1e6;

/** The values that are parsed between two looks at the heap, and two turns of the event loop. */
const STRETCH = 2 ** 14;

/** The most heap that a new value takes, as an empty `Map`, and that an older one takes as its list grows. */
const HEAP_PER_NEW_VALUE = 256;
const HEAP_PER_OLD_VALUE = 24;

/**
 * Only {@link load} waits, so a parser asks for its bytes first, and then takes them. Taking more than
 * there are throws, as a file that is cut short.
 */
export class Cursor {
  readonly label: string;
  readonly size: number;
  isLittleEndian = true;
  readonly #reader: Reader;
  #bytes: Uint8Array = newBytes(0);
  #data = dataOf(this.#bytes);
  /** Where `#bytes` start, and the next one among them. */
  #start = 0;
  #at = 0;
  #values = 0;
  #nextRest = STRETCH;

  /** `reader` has `size` bytes, of which it is asked for little more than the header. */
  constructor(label: string, size: number, reader: Reader) {
    this.label = label;
    this.size = size;
    this.#reader = reader;
  }

  get position(): number {
    return this.#start + this.#at;
  }

  /** The error for a fault here. */
  malformed(cause: string): Error {
    return malformed(this.label, `at byte ${this.position}`, cause);
  }

  /** The error for a header that goes past a limit here. */
  pastLimit(limit: string): Error {
    return pastLimit(this.label, `at byte ${this.position}`, limit);
  }

  /** Throws unless the header has room for so many more bytes, and values. */
  expect(bytes: number, values = 0): void {
    const end = this.position + bytes;
    if (end > this.size) throw cutShort(this.label, this.size, 'its header', end);
    if (end > LONGEST_PARSED_HEADER)
      throw this.pastLimit(`${LONGEST_PARSED_HEADER} bytes of header`);
    if (this.#values + values > MOST_VALUES) throw this.pastLimit(`${MOST_VALUES} values`);
  }

  /** Whether {@link load} is needed before `count` bytes are taken. It is a quick test, for loops. */
  lacks(count: number): boolean {
    return this.#at + count > this.#bytes.length || this.#values >= this.#nextRest;
  }

  /** Notes that one more value is built. */
  count(): void {
    this.#values++;
  }

  /** Makes `count` bytes ready, or all that are left. The caller {@link expect}s a count from the file. */
  *load(count: number): Steps<void> {
    if (this.#values >= this.#nextRest) {
      this.expect(0);
      const heap = STRETCH * HEAP_PER_NEW_VALUE + this.#values * HEAP_PER_OLD_VALUE;
      checkHeap(this.label, `at byte ${this.position}`, heap);
      this.#nextRest = this.#values + STRETCH;
      yield* pause();
    }
    const rest = this.#bytes.subarray(this.#at);
    const unread = this.size - this.#start - this.#bytes.length;
    if (rest.length >= count || unread === 0) return;
    this.expect(0);
    const usual = this.#bytes.length === 0 ? FIRST_BYTES : LATER_BYTES;
    const bytes = newBytes(rest.length + Math.min(Math.max(count - rest.length, usual), unread));
    checkHeap(this.label, `at byte ${this.position}`, 2 * bytes.length);
    bytes.set(rest);
    yield* this.#reader.read(bytes.subarray(rest.length));
    [this.#start, this.#at, this.#bytes, this.#data] = [this.position, 0, bytes, dataOf(bytes)];
  }

  #take(count: number): number {
    if (this.#at + count > this.#bytes.length)
      throw cutShort(this.label, this.size, 'its header', this.position + count);
    this.#at += count;
    return this.#at - count;
  }

  /** They are not a copy. */
  bytes(count: number): Uint8Array {
    const at = this.#take(count);
    return this.#bytes.subarray(at, at + count);
  }

  /** The bytes before the next line feed, which is among the next `most`, and is taken too. */
  line(most: number): Uint8Array {
    const length = this.#bytes.subarray(this.#at, this.#at + most).indexOf(10);
    if (length >= 0) return this.bytes(length + 1).subarray(0, -1);
    this.expect(most);
    throw this.pastLimit(`${most} bytes in a line`);
  }

  /** A count of 1, 2, 4 or 8 bytes. One past 2^53 is inexact, and fails every check against a size. */
  uint(width: number): number {
    if (width === 1) return this.#bytes[this.#take(1)];
    const [at, isLittle] = [this.#take(width), this.isLittleEndian];
    if (width === 2) return this.#data.getUint16(at, isLittle);
    const first = this.#data.getUint32(at, isLittle);
    if (width === 4) return first;
    const second = this.#data.getUint32(at + 4, isLittle);
    return isLittle ? first + second * 2 ** 32 : second + first * 2 ** 32;
  }

  /** A signed integer of 1, 2 or 4 bytes. */
  int(width: number): number {
    const unused = 32 - 8 * width;
    return (this.uint(width) << unused) >> unused;
  }

  /** An integer of 8 bytes, exactly. */
  int64(isSigned: boolean): number | bigint {
    const bits = this.#data.getBigUint64(this.#take(8), this.isLittleEndian);
    return narrowed(isSigned ? BigInt.asIntN(64, bits) : bits);
  }

  /** A float of 4 or 8 bytes. */
  float(width: number, isLittleEndian = this.isLittleEndian): number {
    const at = this.#take(width);
    return width === 4
      ? this.#data.getFloat32(at, isLittleEndian)
      : this.#data.getFloat64(at, isLittleEndian);
  }
}

/** A number, if one can hold it exactly. */
export function narrowed(integer: bigint): number | bigint {
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}
