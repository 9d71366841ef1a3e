/**
 * The loops that move one row of items. An access costs far more than arithmetic here, and each store
 * makes the engine check the arrays again, so they use few, wide accesses, and load before they store.
 */

import type { Row } from './plan.js';
import type { Memory } from './side.js';

/** From this many bytes, the engine's own memcpy repays the view that it needs. */
export const LONG_RUN = 256;

/** About the nanoseconds that it takes to move a run of `size` bytes. */
export function costOfRun(size: number): number {
  return size >= LONG_RUN ? 40 + size / 30 : 0.6 + size / 8;
}

/** Copies a row of items of `size` bytes. */
export type Loop = (
  dst: Memory,
  to: number,
  src: Memory,
  from: number,
  row: Row,
  size: number,
) => void;

const bytes: Loop = ({ data: dst }, to, { data: src }, from, { count, toStep, step }) => {
  let left = count;
  for (; toStep === 1 && left >= 4; left -= 4, to += 4, from += 4 * step) {
    const low = src.getUint8(from) | (src.getUint8(from + step) << 8);
    const high = src.getUint8(from + 2 * step) | (src.getUint8(from + 3 * step) << 8);
    dst.setInt32(to, low | (high << 16), true);
  }
  for (; left > 0; left--, to += toStep, from += step) dst.setUint8(to, src.getUint8(from));
};

const halfWords: Loop = ({ data: dst }, to, { data: src }, from, { count, toStep, step }) => {
  let left = count;
  for (; toStep === 2 && left >= 2; left -= 2, to += 4, from += 2 * step)
    dst.setInt32(to, src.getUint16(from, true) | (src.getUint16(from + step, true) << 16), true);
  for (; left > 0; left--, to += toStep, from += step)
    dst.setUint16(to, src.getUint16(from, true), true);
};

const threeBytes: Loop = ({ data: dst }, to, { data: src }, from, { count, toStep, step }) => {
  for (let left = count; left > 0; left--, to += toStep, from += step) {
    const last = src.getUint8(from + 2);
    dst.setUint16(to, src.getUint16(from, true), true);
    dst.setUint8(to + 2, last);
  }
};

const words: Loop = ({ data: dst }, to, { data: src }, from, { count, toStep, step }) => {
  let left = count;
  for (; left >= 4; left -= 4, to += 4 * toStep, from += 4 * step) {
    const a = src.getInt32(from, true);
    const b = src.getInt32(from + step, true);
    const c = src.getInt32(from + 2 * step, true);
    const d = src.getInt32(from + 3 * step, true);
    dst.setInt32(to, a, true);
    dst.setInt32(to + toStep, b, true);
    dst.setInt32(to + 2 * toStep, c, true);
    dst.setInt32(to + 3 * toStep, d, true);
  }
  for (; left > 0; left--, to += toStep, from += step)
    dst.setInt32(to, src.getInt32(from, true), true);
};

/** Moves 5 to 8 bytes, as a word from each end. */
function bothEnds(dst: DataView, to: number, src: DataView, from: number, size: number): void {
  const last = src.getInt32(from + size - 4, true);
  dst.setInt32(to, src.getInt32(from, true), true);
  dst.setInt32(to + size - 4, last, true);
}

/** A float is the widest access, but an engine may change the bits of a NaN. */
function eightBytes(dst: DataView, to: number, src: DataView, from: number): void {
  const value = src.getFloat64(from, true);
  if (Number.isNaN(value)) bothEnds(dst, to, src, from, 8);
  else dst.setFloat64(to, value, true);
}

const twoWords: Loop = ({ data: dst }, to, { data: src }, from, { count, toStep, step }, size) => {
  for (let left = count; left > 0; left--, to += toStep, from += step)
    bothEnds(dst, to, src, from, size);
};

const manyWords: Loop = ({ data: dst }, to, { data: src }, from, { count, toStep, step }, size) => {
  const last = size - 8;
  for (let left = count; left > 0; left--, to += toStep, from += step) {
    for (let at = 0; at < last; at += 8) eightBytes(dst, to + at, src, from + at);
    eightBytes(dst, to + last, src, from + last);
  }
};

/** Making a view is quicker than asking for one with `subarray`. */
const runs: Loop = ({ bytes }, to, { buffer, start }, from, { count, toStep, step }, size) => {
  for (let left = count; left > 0; left--, to += toStep, from += step)
    bytes.set(new Uint8Array(buffer, start + from, size), to);
};

/** One item repeated along a dense row, by doubling what has been written. */
const repeats: Loop = ({ bytes: dst }, to, src, from, { count }, size) => {
  dst.set(src.bytes.subarray(from, from + size), to);
  for (let done = size, all = count * size; done < all; done *= 2)
    dst.copyWithin(to + done, to, to + Math.min(done, all - done));
};

/** The loop that suits a row. */
export function loopFor({ count, toStep, step }: Row, size: number): Loop {
  if (step === 0 && toStep === size && count * size >= 2 * LONG_RUN) return repeats;
  if (size >= LONG_RUN) return runs;
  if (size > 4) return size >= 8 ? manyWords : twoWords;
  return size === 4 ? words : size === 3 ? threeBytes : size === 2 ? halfWords : bytes;
}

/** Copies the rows that start in one word of the source, `pitch` apart in a dense destination. */
type Transposer = (
  dst: DataView,
  to: number,
  src: DataView,
  from: number,
  row: Row,
  pitch: number,
) => void;

/** Four rows of bytes, whose count is a multiple of 4. */
export const transposeBytes: Transposer = (dst, to, src, from, { count, step }, pitch) => {
  for (let left = count; left > 0; left -= 4, to += 4, from += 4 * step) {
    const a = src.getInt32(from, true);
    const b = src.getInt32(from + step, true);
    const c = src.getInt32(from + 2 * step, true);
    const d = src.getInt32(from + 3 * step, true);
    const evenAB = (a & 0xff00ff) | ((b & 0xff00ff) << 8);
    const evenCD = (c & 0xff00ff) | ((d & 0xff00ff) << 8);
    const oddAB = ((a >> 8) & 0xff00ff) | (b & ~0xff00ff);
    const oddCD = ((c >> 8) & 0xff00ff) | (d & ~0xff00ff);
    dst.setInt32(to, (evenAB & 0xffff) | (evenCD << 16), true);
    dst.setInt32(to + pitch, (oddAB & 0xffff) | (oddCD << 16), true);
    dst.setInt32(to + 2 * pitch, (evenAB >>> 16) | (evenCD & ~0xffff), true);
    dst.setInt32(to + 3 * pitch, (oddAB >>> 16) | (oddCD & ~0xffff), true);
  }
};

/** Two rows of 2-byte items, whose count is even. */
export const transposeHalfWords: Transposer = (dst, to, src, from, { count, step }, pitch) => {
  for (let left = count; left > 0; left -= 2, to += 4, from += 2 * step) {
    const a = src.getInt32(from, true);
    const b = src.getInt32(from + step, true);
    dst.setInt32(to, (a & 0xffff) | (b << 16), true);
    dst.setInt32(to + pitch, (a >>> 16) | (b & ~0xffff), true);
  }
};
