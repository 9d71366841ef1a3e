import { checkedInteger } from '../checks.js';
import { describe, INSPECT } from '../describe.js';
import { StridedError } from '../errors.js';
import { markClass } from '../installed-copies.js';
import { MAX_TEXT_LENGTH } from '../limits.js';

/**
 * One argument of `sliced`: an integer drops its axis, a {@link Slice} narrows it, `null` adds an
 * axis, and a string holds any of them in Python's syntax, as in `'1:5, ..., ::-1'`.
 */
export type Index = number | Slice | string | null;

function checkedPart(value: unknown, what: string): number | null {
  return value === undefined || value === null ? null : checkedInteger(value, what);
}

/** An immutable range of indices, with Python's rules. Made by {@link slice}. */
export class Slice {
  readonly #start: number | null;
  readonly #stop: number | null;
  readonly #step: number | null;

  static {
    markClass(Slice, 'Slice');
  }

  constructor(start?: number | null, stop?: number | null, step?: number | null) {
    this.#start = checkedPart(start, 'the start of a slice');
    this.#stop = checkedPart(stop, 'the stop of a slice');
    this.#step = checkedPart(step, 'the step of a slice');
    if (step === 0) {
      throw new StridedError('ERR_ARGUMENT', `${this} has a step of 0; use a non-zero step`);
    }
  }

  /** The first index, or null for the end that the step leaves from. */
  get start(): number | null {
    return this.#start;
  }

  /** The index before which the range ends, or null for the end that the step runs to. */
  get stop(): number | null {
    return this.#stop;
  }

  /** The distance between indices, or null for 1. */
  get step(): number | null {
    return this.#step;
  }

  /**
   * The call that makes this slice. It never throws.
   *
   * @example
   * ```ts
   * console.log(`${slice(1, 5, 2)}`); // slice(1, 5, 2)
   * ```
   */
  toString(): string {
    return `slice(${this.#start}, ${this.#stop}, ${this.#step})`;
  }

  /** @internal */
  [INSPECT](): string {
    return this.toString();
  }
}

/**
 * Python's `start:stop:step`. Negative bounds count from the end, and bounds past it are clamped.
 * One argument is the start: `slice(2)` is `2:`.
 *
 * @throws `ERR_ARGUMENT` for a fraction, or a step of 0.
 * @example
 * ```ts
 * console.log(StridedMemoryView.fromArray([0, 1, 2, 3, 4]).sliced(slice(1, 5, 2)).toArray()); // [ 1, 3 ]
 * ```
 */
export function slice(start?: number | null, stop?: number | null, step?: number | null): Slice {
  return new Slice(start, stop, step);
}

/** The parsed form of `...`. */
export const ELLIPSIS: unique symbol = Symbol('...');

/** An index with no string left in it. */
export type Term = number | Slice | null | typeof ELLIPSIS;

function parseTerm(term: string, text: string): Term {
  if (term === '...') return ELLIPSIS;
  if (term === 'None' || term === 'null' || term === 'newaxis') return null;
  const parts = term.split(':').map((part) => part.trim());
  if (term === '' || parts.length > 3 || !parts.every((part) => /^(?:[+-]?\d+)?$/.test(part))) {
    throw new StridedError(
      'ERR_ARGUMENT',
      `cannot parse ${describe(term)} in the index ${describe(text)}; write an integer, start:stop:step, ... or None between commas`,
    );
  }
  // Capped, so that a few hundred digits are an overflow like any other and not Infinity.
  const [start, stop, step] = parts.map((part) =>
    part === '' ? null : Math.max(-Number.MAX_VALUE, Math.min(Number(part), Number.MAX_VALUE)),
  );
  return parts.length === 1 ? checkedInteger(start, 'an index') : new Slice(start, stop, step);
}

// Programs repeat a few literals. The bounds keep generated strings from growing the cache.
const MAX_CACHED_STRINGS = 512;
const MAX_CACHED_LENGTH = 256;
let parsed: Map<string, readonly Term[]> | undefined;

/** The terms of an index string. */
export function parseIndex(text: string): readonly Term[] {
  if (text.length > MAX_TEXT_LENGTH) {
    const message = `an index of ${text.length} characters is past the limit of ${MAX_TEXT_LENGTH}; give one term an axis`;
    throw new StridedError('ERR_ARGUMENT', message);
  }
  parsed ??= new Map();
  const known = parsed.get(text);
  if (known !== undefined) return known;
  const pieces = text.split(',').map((piece) => piece.trim());
  if (pieces.length > 1 && pieces.at(-1) === '') pieces.pop();
  const terms = pieces.map((piece) => parseTerm(piece, text));
  if (parsed.size >= MAX_CACHED_STRINGS) parsed.clear();
  if (text.length <= MAX_CACHED_LENGTH) parsed.set(text, terms);
  return terms;
}
