/** Writes expressions as numbers, for synchronous calls. `crates/boundary/src/python_slot.rs` gives the form. */

import { addon, type Encoded, slots } from './addon.js';
import { BOOL, GIVEN, LENGTH, NONE, NUMBER, VALUES } from './generated/python-slot.js';
import { ATTRIBUTE, FLOAT, HELPER, KEPT, LOAN, OBJECT } from './generated/python-tag.js';

/** The handles of Python's strings for the names that were used lately. */
const names = new Map<string, number>();
const [MOST_NAMES, LONGEST_NAME] = [1024, 256];

/** How many slots are not yet promised to a value, and the values that are not numbers. */
let room = 0;
let given: Encoded[] | undefined;

/** A name that has no handle, and is worth one. */
let missing: string | undefined;

/** Like all that follow, it writes from slot `at`, and gives the slot after. */
function put(at: number, kind: number, number: number): number {
  slots[at] = kind;
  slots[at + 1] = number;
  return at + 2;
}

function putGiven(at: number, value: Encoded): number {
  given ??= [];
  return put(at, GIVEN, given.push(value) - 1);
}

function putName(at: number, name: string): number {
  const handle = names.get(name);
  if (handle !== undefined) return put(at, OBJECT, handle);
  if (name.length <= LONGEST_NAME) missing = name;
  return putGiven(at, name);
}

function putCompound(start: number, value: Encoded[]): number {
  const tag = value[0] as number;
  const count = value.length - 1;
  if (tag === FLOAT || tag === HELPER) return put(start, tag, value[1] as number);
  if (tag === KEPT || 2 * count > room) return putGiven(start, value);
  room -= 2 * count;
  let at = put(start, tag, count);
  // The second part of these two is one of a few strings, which come again and again.
  const nameAt = tag === ATTRIBUTE || tag === LOAN ? 2 : 0;
  for (let part = 1; part <= count; part++) {
    at = part === nameAt ? putName(at, value[part] as string) : putValue(at, value[part]);
  }
  return at;
}

function putValue(at: number, value: Encoded): number {
  if (typeof value === 'number') return put(at, NUMBER, value);
  if (value === null || value === undefined) return put(at, NONE, 0);
  if (typeof value === 'boolean') return put(at, BOOL, value ? 1 : 0);
  if (typeof value !== 'object') return putGiven(at, value);
  const parts = value as Encoded[];
  return parts[0] === OBJECT ? put(at, OBJECT, parts[1] as number) : putCompound(at, parts);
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
  given = undefined;
  room = LENGTH - VALUES - 4;
  const end = putValue(VALUES, expression);
  if (name !== undefined) putName(end, name);
  const others = given;
  given = undefined;
  return others;
}
