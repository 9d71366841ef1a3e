/** JavaScript values as expressions for Python. */

import { backend } from '@strided/buffer/internal/backend';
import { heapRoom, LITTLE_HEAP, newArray, typeChecks } from '@strided/buffer/internal/memory';
import { classOfOtherCopy, describe, Slice, StridedError } from '@strided/layout/internal';
import { type Encoded, helperCall } from './addon.js';
import { MAX_BYTES, MAX_DEPTH, MAX_VALUES } from './generated/limits.js';
import { CALL, DICT, FLOAT, LIST, SET } from './generated/python-tag.js';
import { isViewable, lend } from './lend.js';
import { isPlainObject, Keywords, PyFloat } from './markers.js';
import { referenceOf } from './reference.js';
import type { Callback } from './types.js';

/** Bytes of heap in an expression. An array that grows by push() holds its slots twice over. */
const SLOT = 20;
const ARRAY = 200;
const LOAN = 600;
const CALLBACK = 1000;

/** A part of this many values is remembered, so that using it again is counted but not repeated. */
const WORTH_REMEMBERING = 64;

interface Part {
  encoded: Encoded;
  depth: number;
  values: number;
  bytes: number;
}

let callableOf: (callback: Callback) => Encoded;

/** Says how functions go in. A callback encodes its result in turn, so this cannot import it. */
export function encodeFunctionsWith(encode: typeof callableOf): void {
  callableOf = encode;
}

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

/** Encodes the values of one expression, and holds them to the limits. */
class Encoder {
  readonly loans: number[] = [];
  #values = 0;
  #bytes = 0;
  #heap = 0;
  #room: number | undefined;
  #parts: Map<object, Part> | undefined;

  #spend(values: number, bytes: number, heap: number): void {
    this.#values += values;
    this.#bytes += bytes;
    this.#heap += heap;
    if (this.#values > MAX_VALUES) throw pastLimit(`${MAX_VALUES} values`);
    if (this.#bytes >= MAX_BYTES) throw pastLimit(`${MAX_BYTES} bytes`);
    if (this.#heap <= LITTLE_HEAP) return;
    this.#room ??= heapRoom();
    if (this.#heap > this.#room) throw pastLimit('half the free heap');
  }

  encode(value: unknown, depth: number): Encoded {
    switch (typeof value) {
      case 'string':
        this.#spend(0, 2 * value.length, 0);
        return value;
      case 'bigint':
        if (BigInt.asIntN(128, value) !== value) this.#spend(0, value.toString(32).length, 0);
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
    this.#spend(0, 0, reference === undefined ? CALLBACK : ARRAY);
    return reference === undefined ? callableOf(value) : reference.expression;
  }

  #remembered(value: object, depth: number): Encoded {
    const known = this.#parts?.get(value);
    if (known !== undefined && depth <= known.depth) {
      this.#spend(known.values, known.bytes, 0);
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
      this.#spend(0, 0, LOAN);
      return lend(value, this.loans);
    }
    if (isPlainObject(value)) {
      const entries = Object.entries(value);
      return this.entries(entries, entries.length, depth);
    }
    if (typeChecks().isSet(value)) return this.#items(SET, value, value.size, depth);
    if (typeChecks().isMap(value)) return this.entries(value, value.size, depth);
    this.#spend(0, 0, ARRAY);
    if (value instanceof PyFloat) return [FLOAT, value.value];
    if (value instanceof Slice) return helperCall('slice', value.start, value.stop, value.step);
    throw refusal(
      value,
      value instanceof Keywords
        ? 'py.kwargs() must be the last argument of a call'
        : 'pass a primitive, array, plain object, function, typed array or StridedMemoryView',
    );
  }

  /** `count` is paid for first, so that a long list is refused at once. A getter may add more. */
  #items(tag: number, items: Iterable<unknown>, count: number, depth: number): Encoded {
    this.#spend(count, 0, ARRAY + SLOT * count);
    const encoded: Encoded[] = [tag];
    for (const item of items) {
      if (encoded.push(this.encode(item, depth + 1)) > count + 1) this.#spend(1, 0, SLOT);
    }
    return encoded;
  }

  entries(entries: Iterable<readonly [unknown, unknown]>, count: number, depth: number): Encoded {
    this.#spend(2 * count, 0, ARRAY + 2 * SLOT * count);
    const encoded: Encoded[] = [DICT];
    for (const [key, value] of entries) {
      encoded.push(this.encode(key, depth + 1), this.encode(value, depth + 1));
      if (encoded.length > 2 * count + 1) this.#spend(2, 0, 2 * SLOT);
    }
    return encoded;
  }

  call(callee: Encoded, args: readonly unknown[]): Encoded {
    const last = args.length === 0 ? undefined : args[args.length - 1];
    const keywords = typeof last === 'object' && last instanceof Keywords ? last.entries : null;
    const count = keywords === null ? args.length : args.length - 1;
    this.#spend(count, 0, SLOT * count);
    const call = newArray<Encoded>(3 + count);
    call[0] = CALL;
    call[1] = callee;
    call[2] = null;
    for (let i = 0; i < count; i++) call[3 + i] = this.encode(args[i], 0);
    if (keywords !== null) call[2] = this.entries(keywords, keywords.length, 0);
    return call;
  }
}

function encodeWith(encode: (encoder: Encoder) => Encoded): Encoded {
  const encoder = new Encoder();
  try {
    return encode(encoder);
  } catch (error) {
    for (const loan of encoder.loans) backend().exchange.endLoan(loan);
    throw error;
  }
}

/** The expression that calls `callee`. Its tensors are held until it is evaluated. */
export function encodeCall(callee: Encoded, args: readonly unknown[]): Encoded {
  return encodeWith((encoder) => encoder.call(callee, args));
}

/** The expression for one value. */
export function encodeValue(value: unknown): Encoded {
  return encodeWith((encoder) => encoder.encode(value, 0));
}
