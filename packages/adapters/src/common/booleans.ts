/** NumPy and Pillow take any byte but 0 for true. The frameworks do arithmetic on it, and need 1. */

import type { TypedArray } from '@strided/layout';

/** Whether every byte is 0 or 1. */
export function isZeroOrOne(bytes: TypedArray): boolean {
  const { buffer, byteOffset, length } = bytes;
  const head = Math.min(-byteOffset & 3, length);
  const count = Math.floor((length - head) / 4);
  let seen = 0;
  if (count > 0) {
    const words = new Int32Array(buffer, byteOffset + head, count);
    for (let at = 0; at < count; at++) seen |= words[at];
  }
  for (let at = 0; at < head; at++) seen |= bytes[at] as number;
  for (let at = head + 4 * count; at < length; at++) seen |= bytes[at] as number;
  return (seen & 0xfefefefe) === 0;
}
