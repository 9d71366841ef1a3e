/** JavaScript values as expressions for Python. */

import { backend } from '@strided/buffer/internal/backend';
import {
  heapCost,
  heapRoom,
  LITTLE_HEAP,
  newArray,
  typeChecks,
} from '@strided/buffer/internal/memory';
import { classOfOtherCopy, describe, Slice, StridedError } from '@strided/layout/internal';
import { type Encoded, helperCall } from '../addon/addon.js';
import { MAX_BYTES, MAX_DEPTH, MAX_VALUES } from '../generated/limits.js';
import * as helpers from '../generated/python-helper.js';
import { CALL, DICT, FLOAT, LIST, SET } from '../generated/python-tag.js';
import { isViewable, lend } from './lend.js';
import { isPlainObject, Keywords, PyFloat } from './markers.js';
import { Reference, referenceOf } from './reference.js';
import type { Callback } from './types.js';

/**
 * How many times a value that crosses to or from Python counts against the heap. An expression
 * keeps spare room as it grows, and a result is held both encoded and decoded.
 */
export const CROSSING_WEIGHT = 2;

/** A part of this many values is remembered, so that using it again is counted but not repeated. */
const WORTH_REMEMBERING = 64;

interface Part {
  encoded: Encoded;
  depth: number;
  values: number;
  bytes: number;
}

/** Gives the expression for a function's callable. */
export type CallableOf = (callback: Callback) => Encoded;

function refusal(value: unknown, remedy: string): StridedError {
  return new StridedError('ERR_ARGUMENT', `cannot pass ${describe(value)} to Python; ${remedy}`);
}

function pastLimit(limit: string): StridedError {
  return new StridedError(
    'ERR_OUT_OF_MEMORY',
    `these arguments are past the limit of ${limit}, with a part counted at each use; pass numbers ` +
      'in a typed array',
  );
}

/** The years 1 to 9999, which are all that `datetime` has. */
const [FIRST_TIME, LAST_TIME] = [-62_135_596_800_000, 253_402_300_799_999];

function dateOf(date: Date): Encoded {
  const time = date.getTime();
  if (time >= FIRST_TIME && time <= LAST_TIME) return helperCall(helpers.DATETIME_AT, time);
  throw refusal(date, Number.isNaN(time) ? 'it is invalid' : 'its year must be from 1 to 9999');
}

/**
 * The length of a bigint's text in base 32, which is more than its bytes. Printing a long one
 * is slow, so its digits are shifted off instead. The longest shift goes first, and leaves little to copy.
 */
function lengthOf(value: bigint): number {
  let [top, digits] = [value, 0];
  if (BigInt.asIntN(4096, value) !== value) {
    for (let step = 2 ** 27; step > 256; step -= step >> 3) {
      const rest = top >> BigInt(5 * step);
      if (rest !== 0n && rest !== -1n) [top, digits] = [rest, digits + step];
    }
  }
  return digits + top.toString(32).length;
}

/** Encodes the values of one expression, and holds them to the limits. */
class Encoder {
  readonly loans: number[] = [];
  readonly #callableOf: CallableOf;
  #values = 0;
  #bytes = 0;
  #heap = 0;
  #room: number | undefined;
  #parts: Map<object, Part> | undefined;

  constructor(callableOf: CallableOf) {
    this.#callableOf = callableOf;
  }

  /** Counts what Python will get. */
  #send(values: number, bytes: number): void {
    this.#values += values;
    this.#bytes += bytes;
    if (this.#values > MAX_VALUES) throw pastLimit(`${MAX_VALUES} values`);
    if (this.#bytes >= MAX_BYTES) throw pastLimit(`${MAX_BYTES} bytes`);
  }

  /** Counts what the expression will hold, which shares its strings and its repeated parts. */
  #build(values: number, containers = 0, handles = 0): void {
    this.#send(values, 0);
    this.#heap += CROSSING_WEIGHT * heapCost(values, containers, handles);
    if (this.#heap <= LITTLE_HEAP) return;
    this.#room ??= heapRoom();
    if (this.#heap > this.#room) throw pastLimit('half the free heap');
  }

  encode(value: unknown, depth: number): Encoded {
    switch (typeof value) {
      case 'string':
        this.#send(0, 2 * value.length);
        return value;
      case 'bigint':
        if (BigInt.asIntN(128, value) !== value) this.#send(0, lengthOf(value));
        return value;
      case 'symbol':
        throw refusal(value, 'pass its description');
      case 'function':
        return this.#function(value as Callback);
      case 'object':
        return value === null ? null : this.#remembered(value, depth);
      default:
        return value as Encoded;
    }
  }

  #function(value: Callback): Encoded {
    const reference = referenceOf(value);
    // Another copy's proxy is a function too, but Python must not get a callback in its place.
    if (reference === undefined && classOfOtherCopy(value) !== undefined) {
      throw refusal(value, 'pass an object that this copy made');
    }
    this.#build(0, 1, reference === undefined ? 1 : 0);
    return reference === undefined ? this.#callableOf(value) : reference.expression;
  }

  #remembered(value: object, depth: number): Encoded {
    const known = this.#parts?.get(value);
    if (known !== undefined && depth <= known.depth) {
      this.#send(known.values, known.bytes);
      return known.encoded;
    }
    const valuesBefore = this.#values;
    const bytesBefore = this.#bytes;
    const encoded = this.#object(value, depth);
    const values = this.#values - valuesBefore;
    if (values >= WORTH_REMEMBERING) {
      this.#parts ??= new Map();
      this.#parts.set(value, { encoded, depth, values, bytes: this.#bytes - bytesBefore });
    }
    return encoded;
  }

  #object(value: object, depth: number): Encoded {
    if (depth > MAX_DEPTH) {
      throw refusal(value, `it holds itself, or nests more than ${MAX_DEPTH} deep`);
    }
    if (Array.isArray(value)) return this.#items(LIST, value, value.length, depth);
    if (isViewable(value)) {
      this.#build(0, 1, 1);
      return lend(value, this.loans);
    }
    if (isPlainObject(value)) {
      const entries = Object.entries(value);
      return this.entries(entries, entries.length, depth);
    }
    if (typeChecks().isSet(value)) return this.#items(SET, value, value.size, depth);
    if (typeChecks().isMap(value)) return this.entries(value, value.size, depth);
    this.#build(0, 2);
    if (typeChecks().isDate(value)) return dateOf(value);
    if (value instanceof PyFloat) return [FLOAT, value.value];
    if (value instanceof Slice)
      return helperCall(helpers.SLICE, value.start, value.stop, value.step);
    throw refusal(
      value,
      value instanceof Keywords
        ? 'py.kwargs() must be the last argument of a call'
        : 'pass a primitive, array, plain object, Date, function, typed array or StridedMemoryView',
    );
  }

  /** `count` is paid for first, so that a long list is refused at once. A getter may add more. */
  #items(tag: number, items: Iterable<unknown>, count: number, depth: number): Encoded {
    this.#build(count, 1);
    const encoded: Encoded[] = [tag];
    for (const item of items) {
      if (encoded.push(this.encode(item, depth + 1)) > count + 1) this.#build(1);
    }
    return encoded;
  }

  entries(entries: Iterable<readonly [unknown, unknown]>, count: number, depth: number): Encoded {
    this.#build(2 * count, 1);
    const encoded: Encoded[] = [DICT];
    for (const [key, value] of entries) {
      encoded.push(this.encode(key, depth + 1), this.encode(value, depth + 1));
      if (encoded.length > 2 * count + 1) this.#build(2);
    }
    return encoded;
  }

  call(callee: Encoded, args: readonly unknown[]): Encoded {
    const last = args.length === 0 ? undefined : args[args.length - 1];
    const keywords = typeof last === 'object' && last instanceof Keywords ? last : null;
    const count = keywords === null ? args.length : args.length - 1;
    this.#build(count);
    const call = newArray<Encoded>(3 + count);
    call[0] = CALL;
    call[1] = callee;
    call[2] = null;
    for (let i = 0; i < count; i++) call[3 + i] = this.encode(args[i], 0);
    if (keywords !== null) call[2] = this.#keywords(keywords);
    return call;
  }

  #keywords({ source }: Keywords): Encoded {
    return source instanceof Reference
      ? helperCall(helpers.KEYWORDS_OF, source.expression)
      : this.entries(source, source.length, 0);
  }
}

function encodeWith(callableOf: CallableOf, encode: (encoder: Encoder) => Encoded): Encoded {
  const encoder = new Encoder(callableOf);
  try {
    return encode(encoder);
  } catch (error) {
    for (const loan of encoder.loans) backend().exchange.endLoan(loan);
    throw error;
  }
}

/** The expression that calls `callee`. Its tensors are held until it is evaluated. */
export function encodeCall(
  callee: Encoded,
  args: readonly unknown[],
  callableOf: CallableOf,
): Encoded {
  return encodeWith(callableOf, (encoder) => encoder.call(callee, args));
}

/** The expression for one value. */
export function encodeValue(value: unknown, callableOf: CallableOf): Encoded {
  return encodeWith(callableOf, (encoder) => encoder.encode(value, 0));
}
