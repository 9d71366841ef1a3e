/** Reads and writes NumPy's strings: four bytes for each code point, and then zeros. */

import { describe } from '../describe.js';
import { StridedError } from '../errors.js';
import type { DType } from './dtype.js';
import { wrongValue } from './scalar-codec.js';

const LAST_CODE_POINT = 0x10ffff;

/** At two UTF-16 units each, this many are within the longest string of any engine. */
const MOST_CHARACTERS = 2 ** 26;

/** Code points are passed as arguments, which the stack limits. */
const CHARACTERS_AT_ONCE = 4096;

/** The number of code points, which is how NumPy counts a string's characters. */
export function charactersIn(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at += (text.codePointAt(at) as number) > 0xffff ? 2 : 1)
    count++;
  return count;
}

/** The string at `at`, without the zeros that end it. */
export function readText(dtype: DType, data: DataView, at: number): string {
  let length = dtype.itemsize / 4;
  while (length > 0 && data.getUint32(at + 4 * length - 4) === 0) length--;
  if (length > MOST_CHARACTERS) {
    const message = `a string of ${length} characters is past the limit of ${MOST_CHARACTERS}; read its code points with view({ dtype: 'uint32' })`;
    throw new StridedError('ERR_OUT_OF_MEMORY', message);
  }
  let text = '';
  const points: number[] = [];
  for (let index = 0; index < length; index++) {
    const point = data.getUint32(at + 4 * index, !dtype.isByteSwapped);
    if (point > LAST_CODE_POINT) {
      const message = `0x${point.toString(16)} is no character, so this is not ${dtype} text; check the byte order, or read the numbers with view({ dtype: 'uint32' })`;
      throw new StridedError('ERR_DTYPE', message);
    }
    if (points.push(point) === CHARACTERS_AT_ONCE)
      text += String.fromCodePoint(...points.splice(0));
  }
  return text + String.fromCodePoint(...points);
}

/** Writes all the bytes of an element, or refuses a value that would not read back. */
export function storeText(dtype: DType, data: DataView, at: number, value: unknown): void {
  if (typeof value !== 'string') throw wrongValue(dtype, 'a string', value);
  if (value.endsWith('\0')) throw wrongValue(dtype, 'a string that does not end in NUL', value);
  const [room, count] = [dtype.itemsize / 4, charactersIn(value)];
  if (count > room) {
    const message = `${describe(value)} has ${count} characters, which do not fit ${dtype}; use '<U${count}', or shorten it`;
    throw new StridedError('ERR_OVERFLOW', message);
  }
  for (let index = 0, unit = 0; index < room; index++) {
    const point = value.codePointAt(unit) ?? 0;
    data.setUint32(at + 4 * index, point, !dtype.isByteSwapped);
    unit += point > 0xffff ? 2 : 1;
  }
}
