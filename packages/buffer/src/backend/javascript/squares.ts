/** The loops that transpose items of 1 or 2 bytes, in squares of a word a side. */

import type { Row } from './plan.js';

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
