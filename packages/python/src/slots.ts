/** Writes expressions as numbers, for synchronous calls. `crates/boundary/src/python_slot.rs` gives the form. */

import { addon, type Encoded, slots } from './addon.js';
import { BOOL, GIVEN, LENGTH, NONE, NUMBER, VALUES } from './generated/python-slot.js';
import { ATTRIBUTE, FLOAT, KEPT, LOAN, OBJECT } from './generated/python-tag.js';

/** The handles of Python's strings for the names that were used lately. */
const names = new Map<string, number>();
const [MOST_NAMES, LONGEST_NAME] = [1024, 256];

/** The next slot, how many are not yet promised to a value, and the values that are not numbers. */
let next = 0;
let room = 0;
let given: Encoded[] | undefined;

/** A name that has no handle, and is worth one. */
let missing: string | undefined;

function put(kind: number, number: number): void {
  slots[next++] = kind;
  slots[next++] = number;
}

function putGiven(value: Encoded): void {
  given ??= [];
  put(GIVEN, given.push(value) - 1);
}

function putName(name: string): void {
  const handle = names.get(name);
  if (handle !== undefined) put(OBJECT, handle);
  else putGiven(name);
  if (handle === undefined && name.length <= LONGEST_NAME) missing = name;
}

function putTagged(value: Encoded[]): void {
  const tag = value[0] as number;
  const count = value.length - 1;
  if (tag === OBJECT || tag === FLOAT) {
    put(tag, value[1] as number);
  } else if (tag === KEPT || 2 * count > room) {
    putGiven(value);
  } else {
    put(tag, count);
    room -= 2 * count;
    // The second part of these two is one of a few strings, which come again and again.
    const nameAt = tag === ATTRIBUTE || tag === LOAN ? 2 : 0;
    for (let at = 1; at <= count; at++) {
      if (at === nameAt) putName(value[at] as string);
      else putValue(value[at]);
    }
  }
}

function putValue(value: Encoded): void {
  if (value === null || value === undefined) put(NONE, 0);
  else if (typeof value === 'object') putTagged(value as Encoded[]);
  else if (typeof value === 'number') put(NUMBER, value);
  else if (typeof value === 'boolean') put(BOOL, Number(value));
  else putGiven(value);
}

/** Taking the GIL can run any code, so this comes before the slots are written. */
function learn(name: string): void {
  missing = undefined;
  if (names.size >= MOST_NAMES) {
    const handles = [...names.values()];
    names.clear();
    for (const handle of handles) addon.release(handle);
  }
  const handle = names.has(name) ? null : addon.intern(name);
  if (handle !== null) names.set(name, handle);
}

/** Writes an expression, and then a name. Gives the argument of the native call, which must come next. */
export function written(expression: Encoded, name?: string): Encoded[] | undefined {
  if (missing !== undefined) learn(missing);
  next = VALUES;
  given = undefined;
  room = LENGTH - VALUES - 4;
  putValue(expression);
  if (name !== undefined) putName(name);
  const others = given;
  given = undefined;
  return others;
}
