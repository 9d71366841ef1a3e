/** Writes expressions as numbers, which is how the addon takes them. `python_slot.rs` gives the form. */

import {
  BIGINT,
  BOOL,
  ELSEWHERE,
  LENGTH,
  NONE,
  NUMBER,
  STRING,
  VALUES,
} from '../generated/python-slot.js';
import { ATTRIBUTE, FLOAT, HELPER, KEPT, LOAN, OBJECT } from '../generated/python-tag.js';
import { addon, type Encoded, slots, type Written } from './addon.js';

/** The handles of Python's strings for the names that were used lately. */
const names = new Map<string, number>();
const [MOST_NAMES, LONGEST_NAME] = [1024, 256];

/** A name that has no handle, and is worth one. */
let missing: string | undefined;

/** A part that fills this many slots is remembered, so that using it again adds nothing to the heap. */
const WORTH_REMEMBERING = 128;

/** The expression being written: its numbers if they outgrow the slots, its other values, and where its large parts lie. */
let long: Float64Array | undefined;
let given: Encoded[] | undefined;
let parts: Map<Encoded[], [start: number, end: number]> | undefined;

/** The expression's numbers, with room for this many. */
function cellsFor(length: number): Float64Array {
  const cells = long ?? slots;
  if (length <= cells.length) return cells;
  long = new Float64Array(Math.max(length, 2 * cells.length));
  long.set(cells);
  return long;
}

/** Like all that follow, it writes from slot `at`, and gives the slot after. */
function put(at: number, kind: number, number: number): number {
  const cells = at + 2 <= LENGTH ? slots : cellsFor(at + 2);
  cells[at] = kind;
  cells[at + 1] = number;
  return at + 2;
}

function putGiven(at: number, kind: number, value: Encoded): number {
  given ??= [];
  return put(at, kind, given.push(value) - 1);
}

function putName(at: number, name: string): number {
  const handle = names.get(name);
  if (handle !== undefined) return put(at, OBJECT, handle);
  if (name.length <= LONGEST_NAME) missing = name;
  return putGiven(at, STRING, name);
}

function putAgain(at: number, [start, end]: [number, number]): number {
  const after = at + end - start;
  cellsFor(after).copyWithin(at, start, end);
  return after;
}

function putCompound(start: number, value: Encoded[]): number {
  const tag = value[0] as number;
  if (tag === FLOAT || tag === HELPER) return put(start, tag, value[1] as number);
  if (tag === KEPT) return putGiven(start, tag, value[1]);
  const known = parts?.get(value);
  if (known !== undefined) return putAgain(start, known);
  let at = put(start, tag, value.length - 1);
  // The second part of these two is one of a few strings, which come again and again.
  const nameAt = tag === ATTRIBUTE || tag === LOAN ? 2 : 0;
  for (let part = 1; part < value.length; part++) {
    at = part === nameAt ? putName(at, value[part] as string) : putValue(at, value[part]);
  }
  if (at - start >= WORTH_REMEMBERING) parts = (parts ?? new Map()).set(value, [start, at]);
  return at;
}

function putValue(at: number, value: Encoded): number {
  if (typeof value === 'number') return put(at, NUMBER, value);
  if (value === null || value === undefined) return put(at, NONE, 0);
  if (typeof value === 'boolean') return put(at, BOOL, value ? 1 : 0);
  if (typeof value === 'string') return putGiven(at, STRING, value);
  if (typeof value === 'bigint') return putGiven(at, BIGINT, value);
  const compound = value as Encoded[];
  return compound[0] === OBJECT
    ? put(at, OBJECT, compound[1] as number)
    : putCompound(at, compound);
}

/** Writes an expression, and then a name. Gives the argument of the native call, which must come next. */
export function written(expression: Encoded, name?: string): Written {
  given = parts = long = undefined;
  const end = putValue(VALUES, expression);
  if (name !== undefined) putName(end, name);
  return given === undefined && parts === undefined && long === undefined ? undefined : finish();
}

function finish(): Written {
  if (long !== undefined) putGiven(VALUES, ELSEWHERE, long.subarray(VALUES));
  const others = given;
  given = parts = long = undefined;
  return others as Written;
}

/** Taking the GIL can run any code, so this comes before the slots are written. */
function learn(name: string): void {
  missing = undefined;
  if (names.size >= MOST_NAMES) {
    const handles = [...names.values()];
    names.clear();
    addon.releaseAll(handles);
  }
  const handle = names.has(name) ? null : addon.intern(name);
  if (handle !== null) names.set(name, handle);
}

/** The same for a synchronous call, which may wait for the GIL to make later calls quicker. */
export function writtenNow(expression: Encoded, name?: string): Written {
  if (missing !== undefined) learn(missing);
  return written(expression, name);
}
