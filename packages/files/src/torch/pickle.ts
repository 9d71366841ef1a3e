/**
 * Reads a pickle as data. A name in it stays a name and a call stays a description of one, so nothing
 * is looked up or run.
 *
 * npm's pickleparser does not fit: it has no limits, misreads negative 64-bit integers, gives up on
 * wider ones, which the state of a random generator has, and lets a pickle set any property.
 */

import type { Steps } from '@strided/layout/internal';
import { type Cursor, narrowed } from '../cursor.js';
import { utf8 } from '../text.js';

/** A class or a function, such as `collections.OrderedDict`. */
export class Name {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** Its keys may be any values. */
export class Dict extends Map<Pickled, Pickled> {}

/** What Python would get by calling `callee`, with the items that the pickle then adds to it. */
export class Call {
  readonly callee: Pickled;
  readonly args: Pickled[];
  entries: Dict | undefined;

  constructor(callee: Pickled, args: Pickled[]) {
    this.callee = callee;
    this.args = args;
  }

  /** The callee's name, if it is one. */
  get name(): string | undefined {
    return this.callee instanceof Name ? this.callee.text : undefined;
  }
}

/** Stands for something that is kept outside the pickle. */
export class Reference {
  readonly id: Pickled;

  constructor(id: Pickled) {
    this.id = id;
  }
}

/** Tuples, lists and sets are arrays. They and the dicts may contain themselves. */
export type Pickled =
  | null
  | boolean
  | number
  | bigint
  | string
  | Uint8Array
  | Pickled[]
  | Dict
  | Name
  | Call
  | Reference;

const STOP = 0x2e;
const LONGEST_LINE = 2 ** 10;
const LONGEST_INTEGER = 2 ** 8;

/** The most that an instruction takes, apart from the bytes that it counts. */
const FIXED_BYTES = 1 + 2 * LONGEST_LINE;

function integerOf(bytes: Uint8Array): number | bigint {
  const bits = bytes.reduceRight((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return narrowed(BigInt.asIntN(8 * bytes.length, bits));
}

const copyOf = (bytes: Uint8Array): Uint8Array => bytes.slice();

/** The instructions that push the bytes that follow them: the width of their count, and what those mean. */
const COUNTED: Record<number, [width: number, valueOf: (bytes: Uint8Array) => Pickled]> = {
  140: [1, utf8], // SHORT_BINUNICODE
  88: [4, utf8], // BINUNICODE
  141: [8, utf8], // BINUNICODE8
  85: [1, utf8], // SHORT_BINSTRING, from Python 2
  84: [4, utf8], // BINSTRING
  67: [1, copyOf], // SHORT_BINBYTES
  66: [4, copyOf], // BINBYTES
  142: [8, copyOf], // BINBYTES8
  150: [8, copyOf], // BYTEARRAY8
  138: [1, integerOf], // LONG1
  139: [4, integerOf], // LONG4
};

/** The stack and the memo that a pickle's instructions work on. */
class Machine {
  readonly references: Reference[] = [];
  readonly #cursor: Cursor;
  readonly #stack: Pickled[] = [];
  readonly #marks: number[] = [];
  readonly #memo = new Map<number, Pickled>();

  constructor(cursor: Cursor) {
    this.#cursor = cursor;
  }

  #damaged(cause: string): Error {
    return this.#cursor.malformed(`its pickle is damaged, as ${cause}`);
  }

  push(value: Pickled): void {
    this.#stack.push(value);
  }

  take(count: number): Pickled[] {
    if (this.#stack.length - count < (this.#marks.at(-1) ?? 0))
      throw this.#damaged('a value is missing');
    return this.#stack.splice(this.#stack.length - count);
  }

  #top(): Pickled {
    if (this.#stack.length === (this.#marks.at(-1) ?? 0)) throw this.#damaged('a value is missing');
    return this.#stack[this.#stack.length - 1];
  }

  #takeMarked(): Pickled[] {
    if (this.#marks.length === 0) throw this.#damaged('a mark is missing');
    return this.#stack.splice(this.#marks.pop() as number);
  }

  #remembered(key: number): Pickled {
    const value = this.#memo.get(key);
    if (value === undefined) throw this.#damaged(`it has no value numbered ${key}`);
    return value;
  }

  #line(): string {
    return utf8(this.#cursor.line(LONGEST_LINE));
  }

  #name([module, name]: Pickled[]): Name {
    if (typeof module !== 'string' || typeof name !== 'string')
      throw this.#damaged('a name is no string');
    if (module.length + name.length > 2 * LONGEST_LINE)
      throw this.#cursor.pastLimit(`${2 * LONGEST_LINE} characters in the name of a class`);
    return new Name(`${module === '__builtin__' ? 'builtins' : module}.${name}`);
  }

  #call([callee, args]: Pickled[]): Call {
    if (!Array.isArray(args)) throw this.#damaged('the arguments of a call are no tuple');
    return new Call(callee, args);
  }

  #decimal(): number | bigint {
    const [digits] = /^-?\d+(?=L?$)/.exec(this.#line()) ?? [];
    if (digits === undefined) throw this.#damaged('an integer has other signs than digits');
    return narrowed(BigInt(digits));
  }

  /** The items of a call's result are dropped, since no call that is read gives a list. */
  #append(items: Pickled[]): void {
    const list = this.#top();
    if (Array.isArray(list)) for (const item of items) list.push(item);
    else if (!(list instanceof Call))
      throw this.#damaged('it appends to something that is no list');
  }

  #set(items: Pickled[]): void {
    const target = this.#top();
    if (target instanceof Call) target.entries ??= new Dict();
    const dict = target instanceof Call ? target.entries : target;
    if (!(dict instanceof Dict) || items.length % 2 === 1)
      throw this.#damaged('it sets items of something that is no dict');
    for (let at = 0; at < items.length; at += 2) dict.set(items[at], items[at + 1]);
  }

  #refer(): Reference {
    const reference = new Reference(this.take(1)[0]);
    this.references.push(reference);
    return reference;
  }

  /** The value that an instruction pushes; `undefined` if it is not one that does. */
  #valueOf(code: number): Pickled | undefined {
    const cursor = this.#cursor;
    // biome-ignore format: it is a table.
    switch (code) {
      case 0x4e: return null; // NONE
      case 0x88: return true; // NEWTRUE
      case 0x89: return false; // NEWFALSE
      case 0x4b: return cursor.uint(1); // BININT1
      case 0x4d: return cursor.uint(2); // BININT2
      case 0x4a: return cursor.int(4); // BININT
      case 0x49: case 0x4c: return this.#decimal(); // INT, LONG
      case 0x47: return cursor.float(8, false); // BINFLOAT
      case 0x29: case 0x5d: case 0x8f: return []; // EMPTY_TUPLE, EMPTY_LIST, EMPTY_SET
      case 0x85: case 0x86: case 0x87: return this.take(code - 0x84); // TUPLE1 to TUPLE3
      case 0x74: case 0x6c: case 0x91: return this.#takeMarked(); // TUPLE, LIST, FROZENSET
      case 0x7d: return new Dict(); // EMPTY_DICT
      case 0x68: return this.#remembered(cursor.uint(1)); // BINGET
      case 0x6a: return this.#remembered(cursor.uint(4)); // LONG_BINGET
      case 0x32: return this.#top(); // DUP
      case 0x63: return this.#name([this.#line(), this.#line()]); // GLOBAL
      case 0x93: return this.#name(this.take(2)); // STACK_GLOBAL
      case 0x82: case 0x83: case 0x84: return new Name(`extension ${cursor.uint(2 ** (code - 0x82))}`); // EXT1 to EXT4
      case 0x52: case 0x81: return this.#call(this.take(2)); // REDUCE, NEWOBJ
      case 0x92: return this.#call(this.take(3)); // NEWOBJ_EX
      case 0x69: return new Call(this.#name([this.#line(), this.#line()]), this.#takeMarked()); // INST
      case 0x6f: return new Call(this.#takeMarked()[0] ?? null, []); // OBJ
      case 0x51: return this.#refer(); // BINPERSID
      default: return undefined;
    }
  }

  /** Carries out an instruction, whose bytes are ready. An object's state is dropped, since no tensor needs it. */
  run(code: number): unknown {
    const cursor = this.#cursor;
    // biome-ignore format: it is a table.
    switch (code) {
      case 0x80: return cursor.uint(1); // PROTO
      case 0x95: return cursor.uint(8); // FRAME
      case 0x28: return this.#marks.push(this.#stack.length); // MARK
      case 0x30: case 0x62: return this.take(1); // POP, BUILD
      case 0x31: return this.#takeMarked(); // POP_MARK
      case 0x71: return this.#memo.set(cursor.uint(1), this.#top()); // BINPUT
      case 0x72: return this.#memo.set(cursor.uint(4), this.#top()); // LONG_BINPUT
      case 0x94: return this.#memo.set(this.#memo.size, this.#top()); // MEMOIZE
      case 0x61: return this.#append(this.take(1)); // APPEND
      case 0x65: case 0x90: return this.#append(this.#takeMarked()); // APPENDS, ADDITEMS
      case 0x73: return this.#set(this.take(2)); // SETITEM
      case 0x75: return this.#set(this.#takeMarked()); // SETITEMS
    }
    const value = this.#valueOf(code);
    if (value !== undefined) return this.push(value);
    throw cursor.malformed(
      `its pickle has the instruction 0x${code.toString(16)}, which is not read`,
    );
  }
}

/** The pickle at the cursor, of protocol 2 to 5, and all the references in it. */
export function* readPickle(cursor: Cursor): Steps<{ root: Pickled; references: Reference[] }> {
  const machine = new Machine(cursor);
  for (;;) {
    cursor.count();
    if (cursor.lacks(FIXED_BYTES)) yield* cursor.load(FIXED_BYTES);
    const code = cursor.uint(1);
    if (code === STOP) return { root: machine.take(1)[0], references: machine.references };
    if (!(code in COUNTED)) {
      machine.run(code);
      continue;
    }
    const [width, valueFrom] = COUNTED[code];
    const length = cursor.uint(width);
    cursor.expect(length);
    if (valueFrom === integerOf && length > LONGEST_INTEGER)
      throw cursor.pastLimit(`${LONGEST_INTEGER} bytes in an integer`);
    if (cursor.lacks(length)) yield* cursor.load(length);
    machine.push(valueFrom(cursor.bytes(length)));
  }
}
