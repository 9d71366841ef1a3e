/**
 * A promise calls the `then` of whatever it is resolved with. A Python attribute of that name, which
 * every `Mock` and polars' `when()` have, is no such method, but programs must still be able to call it.
 */

import { classOfOtherCopy } from '@strided/layout/internal';
import { referenceOf } from '../values/reference.js';

/** Whether proxies, other than coroutines, now answer that they have no `then`. */
export let isThenHidden = false;

/** Resolves a promise with `value` itself. */
export function resolveWith(resolve: (value: unknown) => void, value: unknown): void {
  isThenHidden = true;
  try {
    resolve(value);
  } finally {
    isThenHidden = false;
  }
}

function isResolvingFunction(value: unknown): boolean {
  return (
    typeof value === 'function' &&
    referenceOf(value) === undefined &&
    value.name === '' &&
    Function.prototype.toString.call(value).includes('[native code]')
  );
}

/** Whether these are the arguments with which a promise calls a `then`. */
export function isCallByPromise(args: unknown[]): args is [(value: unknown) => void, unknown] {
  return args.length === 2 && args.every(isResolvingFunction);
}

/** Whether `value` is a promise of any realm or library. */
export function isThenable(value: unknown): value is PromiseLike<unknown> {
  if (referenceOf(value) !== undefined || classOfOtherCopy(value) !== undefined) return false;
  const then = (value as PromiseLike<unknown> | undefined)?.then;
  return typeof then === 'function';
}
