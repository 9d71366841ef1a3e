/**
 * The loops that move items four at a time. An access costs far more than arithmetic here, and each
 * store makes the engine check the arrays again, so they use few, wide accesses, and load before they
 * store. V8 runs them half as quickly without `| 0`, or with a second loop for the last few items.
 */

import type { Rows } from './plan.js';

/** Copies rows whose count is a multiple of 4, and whose offsets are below 2^31. */
export type Loop = (dst: DataView, to: number, src: DataView, from: number, rows: Rows) => void;

/** Items of one byte. */
export const bytes: Loop = (dst, toFirst, src, first, rows) => {
  const step = rows.step | 0;
  const toStep = rows.toStep | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getUint8(from);
      from = (from + step) | 0;
      const b = src.getUint8(from);
      from = (from + step) | 0;
      const c = src.getUint8(from);
      from = (from + step) | 0;
      const d = src.getUint8(from);
      from = (from + step) | 0;
      dst.setUint8(to, a);
      to = (to + toStep) | 0;
      dst.setUint8(to, b);
      to = (to + toStep) | 0;
      dst.setUint8(to, c);
      to = (to + toStep) | 0;
      dst.setUint8(to, d);
      to = (to + toStep) | 0;
    }
  }
};

/** The same into dense rows. */
export const packBytes: Loop = (dst, toFirst, src, first, rows) => {
  const step = rows.step | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getUint8(from);
      from = (from + step) | 0;
      const b = src.getUint8(from);
      from = (from + step) | 0;
      const c = src.getUint8(from);
      from = (from + step) | 0;
      const d = src.getUint8(from);
      from = (from + step) | 0;
      dst.setInt32(to, a | (b << 8) | (c << 16) | (d << 24), true);
      to = (to + 4) | 0;
    }
  }
};

/** One byte for each row, as an alpha channel is filled. */
export const oneByte: Loop = (dst, toFirst, src, first, rows) => {
  const toStep = rows.toStep | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    const byte = src.getUint8(first + row * rows.pitch);
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      dst.setUint8(to, byte);
      to = (to + toStep) | 0;
      dst.setUint8(to, byte);
      to = (to + toStep) | 0;
      dst.setUint8(to, byte);
      to = (to + toStep) | 0;
      dst.setUint8(to, byte);
      to = (to + toStep) | 0;
    }
  }
};

/** Items of 2 bytes. */
export const halfWords: Loop = (dst, toFirst, src, first, rows) => {
  const step = rows.step | 0;
  const toStep = rows.toStep | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getUint16(from, true);
      from = (from + step) | 0;
      const b = src.getUint16(from, true);
      from = (from + step) | 0;
      const c = src.getUint16(from, true);
      from = (from + step) | 0;
      const d = src.getUint16(from, true);
      from = (from + step) | 0;
      dst.setUint16(to, a, true);
      to = (to + toStep) | 0;
      dst.setUint16(to, b, true);
      to = (to + toStep) | 0;
      dst.setUint16(to, c, true);
      to = (to + toStep) | 0;
      dst.setUint16(to, d, true);
      to = (to + toStep) | 0;
    }
  }
};

/** The same into dense rows. */
export const packHalfWords: Loop = (dst, toFirst, src, first, rows) => {
  const step = rows.step | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getUint16(from, true);
      from = (from + step) | 0;
      const b = src.getUint16(from, true);
      from = (from + step) | 0;
      const c = src.getUint16(from, true);
      from = (from + step) | 0;
      const d = src.getUint16(from, true);
      from = (from + step) | 0;
      dst.setInt32(to, a | (b << 16), true);
      dst.setInt32((to + 4) | 0, c | (d << 16), true);
      to = (to + 8) | 0;
    }
  }
};

function setThree(dst: DataView, to: number, pixel: number): void {
  dst.setUint16(to, pixel, true);
  dst.setUint8((to + 2) | 0, pixel >> 16);
}

/** Reads a pixel as a word, with a byte on the side of the next. So another must follow each row. */
export const threeBytes: Loop = (dst, toFirst, src, first, rows) => {
  const step = rows.step | 0;
  const toStep = rows.toStep | 0;
  const back = step < 0 ? 1 : 0;
  const shift = back << 3;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch - back) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getInt32(from, true) >> shift;
      from = (from + step) | 0;
      const b = src.getInt32(from, true) >> shift;
      from = (from + step) | 0;
      const c = src.getInt32(from, true) >> shift;
      from = (from + step) | 0;
      const d = src.getInt32(from, true) >> shift;
      from = (from + step) | 0;
      setThree(dst, to, a);
      to = (to + toStep) | 0;
      setThree(dst, to, b);
      to = (to + toStep) | 0;
      setThree(dst, to, c);
      to = (to + toStep) | 0;
      setThree(dst, to, d);
      to = (to + toStep) | 0;
    }
  }
};

/** Items of 4 bytes. */
export const words: Loop = (dst, toFirst, src, first, rows) => {
  const step = rows.step | 0;
  const toStep = rows.toStep | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getInt32(from, true);
      from = (from + step) | 0;
      const b = src.getInt32(from, true);
      from = (from + step) | 0;
      const c = src.getInt32(from, true);
      from = (from + step) | 0;
      const d = src.getInt32(from, true);
      from = (from + step) | 0;
      dst.setInt32(to, a, true);
      to = (to + toStep) | 0;
      dst.setInt32(to, b, true);
      to = (to + toStep) | 0;
      dst.setInt32(to, c, true);
      to = (to + toStep) | 0;
      dst.setInt32(to, d, true);
      to = (to + toStep) | 0;
    }
  }
};

/** Items of 8 bytes as floats, the widest access. It gives up at a NaN, whose bits an engine may change. */
function floats(dst: DataView, toFirst: number, src: DataView, first: number, rows: Rows): boolean {
  const step = rows.step | 0;
  const toStep = rows.toStep | 0;
  for (let row = 0; row < rows.height; row++) {
    let to = (toFirst + row * rows.toPitch) | 0;
    let from = (first + row * rows.pitch) | 0;
    for (let left = rows.count | 0; left > 0; left = (left - 4) | 0) {
      const a = src.getFloat64(from, true);
      from = (from + step) | 0;
      const b = src.getFloat64(from, true);
      from = (from + step) | 0;
      const c = src.getFloat64(from, true);
      from = (from + step) | 0;
      const d = src.getFloat64(from, true);
      from = (from + step) | 0;
      // biome-ignore lint/suspicious/noSelfCompare: Number.isNaN makes the loop a fifth slower.
      if (a !== a || b !== b || c !== c || d !== d) return false;
      dst.setFloat64(to, a, true);
      to = (to + toStep) | 0;
      dst.setFloat64(to, b, true);
      to = (to + toStep) | 0;
      dst.setFloat64(to, c, true);
      to = (to + toStep) | 0;
      dst.setFloat64(to, d, true);
      to = (to + toStep) | 0;
    }
  }
  return true;
}

/** Items of 8 bytes. */
export const doubleWords: Loop = (dst, to, src, from, rows) => {
  if (floats(dst, to, src, from, rows)) return;
  words(dst, to, src, from, rows);
  words(dst, to + 4, src, from + 4, rows);
};
