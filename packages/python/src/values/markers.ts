import { describe, markClass, StridedError } from '@strided/layout/internal';
import type { Reference } from './reference.js';

/** Whether a value is an object literal, from any realm. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

/** Returns `value` if it is an object literal. */
export function plainArgument(value: unknown, what: string): Record<string, unknown> {
  if (isPlainObject(value)) return value;
  throw new StridedError('ERR_ARGUMENT', `${what} must be a plain object, got ${describe(value)}`);
}

/** The key under which the compiler sees what a {@link Keywords} holds. */
export declare const KEYWORDS: unique symbol;

/** Keyword arguments, from `py.kwargs`. They go last in a call. */
export class Keywords<Values = unknown, Names extends PropertyKey = PropertyKey> {
  /** Only the compiler sees this. A `Values` may have further keys, and `Names` rules those out. */
  declare readonly [KEYWORDS]: [values: Values, names: Names];
  /** The keywords whose values are not `undefined`, or else a Python mapping. */
  readonly source: readonly [name: string, value: unknown][] | Reference;

  static {
    markClass(Keywords, 'py.kwargs() result');
  }

  constructor(source: Keywords['source']) {
    this.source = source;
  }
}

/** A number that becomes a `float` even if it is whole, from `py.float`. */
export class PyFloat {
  readonly value: number;

  static {
    markClass(PyFloat, 'py.float() result');
  }

  constructor(value: number) {
    if (typeof value !== 'number') {
      throw new StridedError('ERR_ARGUMENT', `py.float() takes a number, got ${describe(value)}`);
    }
    this.value = value;
  }
}
