/** Reads the named values at the start of a GGUF file. */

import type { Steps } from '@strided/layout/internal';
import type { Cursor } from '../cursor.js';
import { quoted } from '../errors.js';
import { DEEPEST_NESTING } from '../limits.js';
import { utf8 } from '../text.js';
import type { Attribute } from '../types.js';

const [STRING, LIST] = [8, 9];

/** By the number of each type: the fewest bytes that a value takes, and how to read a number. */
const TYPES: [bytes: number, read?: (cursor: Cursor) => Attribute][] = [
  [1, (cursor) => cursor.uint(1)],
  [1, (cursor) => cursor.int(1)],
  [2, (cursor) => cursor.uint(2)],
  [2, (cursor) => cursor.int(2)],
  [4, (cursor) => cursor.uint(4)],
  [4, (cursor) => cursor.int(4)],
  [4, (cursor) => cursor.float(4)],
  [1, (cursor) => cursor.uint(1) !== 0],
  [8],
  [12],
  [8, (cursor) => cursor.int64(false)],
  [8, (cursor) => cursor.int64(true)],
  [8, (cursor) => cursor.float(8)],
];

/** The most that is taken before a length is known. */
const FIXED_BYTES = 12;

/** A string, which follows its length. */
export function* readString(cursor: Cursor): Steps<string> {
  if (cursor.lacks(8)) yield* cursor.load(8);
  const length = cursor.uint(8);
  cursor.expect(length);
  if (cursor.lacks(length)) yield* cursor.load(length);
  return utf8(cursor.bytes(length));
}

function checkedType(cursor: Cursor): number {
  const type = cursor.uint(4);
  if (type < TYPES.length) return type;
  throw cursor.malformed(`the type ${type} of a value is unknown`);
}

/** `count` values of one type. */
function* readValues(
  cursor: Cursor,
  type: number,
  count: number,
  depth: number,
): Steps<Attribute[]> {
  const [bytes, read] = TYPES[type];
  if (depth > DEEPEST_NESTING) throw cursor.pastLimit(`${DEEPEST_NESTING} nested lists`);
  cursor.expect(count * bytes, count);
  const values: Attribute[] = [];
  while (values.length < count) {
    cursor.count();
    if (cursor.lacks(FIXED_BYTES)) yield* cursor.load(FIXED_BYTES);
    if (type === STRING) values.push(yield* readString(cursor));
    else if (type === LIST)
      values.push(yield* readValues(cursor, checkedType(cursor), cursor.uint(8), depth + 1));
    else values.push((read as (cursor: Cursor) => Attribute)(cursor));
  }
  return values;
}

/** The next `count` pairs of a name and a value. */
export function* readAttributes(cursor: Cursor, count: number): Steps<Record<string, Attribute>> {
  const attributes = new Map<string, Attribute>();
  while (attributes.size < count) {
    const name = yield* readString(cursor);
    if (attributes.has(name)) throw cursor.malformed(`the key ${quoted(name)} is there twice`);
    if (cursor.lacks(4)) yield* cursor.load(4);
    const [value] = yield* readValues(cursor, checkedType(cursor), 1, 0);
    attributes.set(name, value);
  }
  return Object.fromEntries(attributes);
}
