/** Moves rows of items of any size, by the loops that suit them. */

import * as fours from './fours.js';
import type { Memory } from './memory.js';
import { type Axis, ONCE, type Rows, rowsOf } from './plan.js';

/** From this many bytes, the engine's own memcpy repays the view that it needs. */
export const LONG_RUN = 256;

/** The most items whose lines stay in the cache while each of their words has its turn. */
const COLUMN = 48;

/** An item this long is a row of its own. */
const WIDE_ITEM = 128;

/** Copies the same rows from any two offsets. */
export type Mover = (to: number, from: number) => void;

/** About the nanoseconds that it takes to move a run of `size` bytes. */
export function costOfRun(size: number): number {
  if (size >= LONG_RUN) return 40 + size / 30;
  return size > 8 ? 2 + size / 7 : size & (size - 1) ? 1.6 : 0.9;
}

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

function oneByOne(
  dst: DataView,
  toFirst: number,
  src: DataView,
  first: number,
  rows: Rows,
  size: number,
): void {
  const { count, toStep, step } = rows;
  for (let row = 0; row < rows.height; row++) {
    let to = toFirst + row * rows.toPitch;
    let from = first + row * rows.pitch;
    for (let left = count; left > 0; left--, to += toStep, from += step) {
      if (size >= 8) {
        for (let at = 0; at < size - 8; at += 8) eightBytes(dst, to + at, src, from + at);
        eightBytes(dst, to + size - 8, src, from + size - 8);
      } else if (size > 4) {
        bothEnds(dst, to, src, from, size);
      } else if (size === 4) {
        dst.setInt32(to, src.getInt32(from, true), true);
      } else {
        if (size > 1) dst.setUint16(to, src.getUint16(from, true), true);
        if (size !== 2) dst.setUint8(to + size - 1, src.getUint8(from + size - 1));
      }
    }
  }
}

/** Making a view is quicker than asking for one with `subarray`. */
function runs(
  dst: Uint8Array,
  to: number,
  { buffer, start }: Memory,
  from: number,
  rows: Rows,
  size: number,
): void {
  const { count, toStep, step, height, toPitch, pitch } = rows;
  for (let row = 0; row < height; row++, to += toPitch, from += pitch)
    for (let at = 0; at < count; at++)
      dst.set(new Uint8Array(buffer, start + from + at * step, size), to + at * toStep);
}

/** Whether a long, dense row is one item again and again. */
export function isRepeated({ extent, dst, src }: Axis, size: number): boolean {
  return src === 0 && dst === size && extent * size >= 4 * LONG_RUN;
}

/** Writes such rows, by doubling what has been written. */
function repeats(
  dst: Uint8Array,
  to: number,
  src: Memory,
  from: number,
  rows: Rows,
  size: number,
): void {
  const { count, height, toPitch, pitch } = rows;
  for (let row = 0, all = count * size; row < height; row++, to += toPitch, from += pitch) {
    dst.set(src.bytes.subarray(from, from + size), to);
    for (let done = size; done < all; done *= 2)
      dst.copyWithin(to + done, to, to + Math.min(done, all - done));
  }
}

function loopFor({ dst, src }: Axis, size: number): fours.Loop | undefined {
  if (size === 1) return dst === 1 ? fours.packBytes : src === 0 ? fours.oneByte : fours.bytes;
  if (size === 2) return dst === 2 ? fours.packHalfWords : fours.halfWords;
  if (size === 3) return src === 0 ? undefined : fours.threeBytes;
  return size === 4 ? fours.words : size === 8 ? fours.doubleWords : undefined;
}

/** Moves each item of a row in pieces of 32 bytes. The last piece overlaps the one before. */
function inPieces(dst: DataView, src: DataView, row: Axis, size: number): Mover {
  const words: Axis = { extent: 4 * Math.floor(size / 32), dst: 8, src: 8, term: 0 };
  const [most, last] = [rowsOf(words, row), rowsOf(words, row, 4)];
  return (to, from) => {
    fours.doubleWords(dst, to, src, from, most);
    if (size % 32 > 0) fours.doubleWords(dst, to + size - 32, src, from + size - 32, last);
  };
}

/** Moves the first word of some items, then their second, and so on. The last of both overlap. */
function inColumns(dst: DataView, src: DataView, row: Axis, size: number): Mover {
  const [word, loop] = size < 8 ? [4, fours.words] : [8, fours.doubleWords];
  const { extent } = row;
  const count = Math.min(4 * Math.ceil(extent / Math.ceil(extent / COLUMN) / 4), extent & ~3);
  const column = rowsOf(row, ONCE, count);
  return (toFirst, first) => {
    for (let done = 0; done < extent; done += count) {
      const item = Math.min(done, extent - count);
      const [to, from] = [toFirst + item * column.toStep, first + item * column.step];
      for (let at = 0; at < size - word; at += word) loop(dst, to + at, src, from + at, column);
      loop(dst, to + size - word, src, from + size - word, column);
    }
  };
}

/** Moves the items of each row in fours, and then the rest of them. */
function inFours(
  dst: DataView,
  src: DataView,
  row: Axis,
  down: Axis,
  size: number,
  loop: fours.Loop,
): Mover {
  const spare = size === 3 ? ((row.extent - 1) % 4) + 1 : row.extent % 4;
  const whole = row.extent - spare;
  const [most, rest] = [rowsOf(row, down, whole), rowsOf(row, down, spare)];
  return (to, from) => {
    loop(dst, to, src, from, most);
    if (spare > 0)
      oneByOne(dst, to + whole * rest.toStep, src, from + whole * rest.step, rest, size);
  };
}

/** V8 copies shared memory a byte at a time, unless both sides are equally far into an 8-byte word. */
function isSlowToSet(dst: Memory, to: number, src: Memory, from: number, rows: Rows): boolean {
  const apart = dst.start + to - src.start - from;
  return ((apart | (rows.toStep - rows.step) | (rows.toPitch - rows.pitch)) & 7) !== 0;
}

/** For memory whose offsets are below 2^31. */
function nearMover(
  dst: DataView,
  src: DataView,
  row: Axis,
  down: Axis,
  size: number,
): Mover | undefined {
  const loop = row.extent >= 4 && loopFor(row, size);
  if (loop) return inFours(dst, src, row, down, size, loop);
  const hasColumns = size > 4 && size < WIDE_ITEM && row.extent >= 16;
  if (!hasColumns && size < 64) return undefined;
  const moveRow = (hasColumns ? inColumns : inPieces)(dst, src, row, size);
  return (to, from) => {
    for (let at = 0; at < down.extent; at++) moveRow(to + at * down.dst, from + at * down.src);
  };
}

/** Moves the items along `row`, at each position of `down`. */
export function moverOfRows(dst: Memory, src: Memory, row: Axis, down: Axis, size: number): Mover {
  const rows = rowsOf(row, down);
  const isNear = Math.max(dst.size, src.size) < 2 ** 31;
  if (isRepeated(row, size)) return (to, from) => repeats(dst.bytes, to, src, from, rows, size);
  if (size < LONG_RUN) {
    const near = isNear ? nearMover(dst.data, src.data, row, down, size) : undefined;
    return near ?? ((to, from) => oneByOne(dst.data, to, src.data, from, rows, size));
  }
  const shared =
    isNear && (dst.isShared || src.isShared) && nearMover(dst.data, src.data, row, down, size);
  return (to, from) => {
    if (shared && isSlowToSet(dst, to, src, from, rows)) shared(to, from);
    else runs(dst.bytes, to, src, from, rows, size);
  };
}
