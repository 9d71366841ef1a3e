/** JavaScript functions as Python callables. `crates/python/python/callbacks.py` is the other half. */

import { describe, messageOf } from '@strided/layout/internal';
import { addon, type Encoded, helper, helperCall } from './addon.js';
import { decode, evaluate, type Thrown } from './decode.js';
import { encodeCall, encodeValue } from './encode.js';
import { exceptionOf, type PythonError } from './errors.js';
import * as helpers from './generated/python-helper.js';
import { KEPT } from './generated/python-tag.js';
import { type Reference, referenceOf } from './reference.js';
import { written } from './slots.js';
import { isThenable } from './then.js';
import type { Callback, PyObject } from './types.js';
import { asCallback } from './waiter.js';

const callables = new WeakMap<Callback, Encoded>();

/** What `has_stack_for` in `callback.rs` looks through. */
const STACK_PROBE = new Proxy(Function.prototype, {});

/** The expression for a function's callable. Python holds the function for as long as it has that. */
export function callableOf(callback: Callback): Encoded {
  let expression = callables.get(callback);
  if (expression === undefined) {
    // The first argument says where the outcome goes: back, to a request, or to a Python `Promise`.
    const invoke = (to: undefined | number | Encoded[], ...args: Encoded[]): Encoded => {
      const run = (): unknown => callback(...args.map(decode));
      if (to === undefined) return written(callNow(run));
      if (typeof to === 'number') callForThread(run, to);
      else asCallback(undefined, (end) => settle(decode(to), run, end));
      return undefined;
    };
    Object.setPrototypeOf(invoke, STACK_PROBE);
    const name = (typeof callback.name === 'string' && callback.name) || 'callback';
    expression = helperCall(helpers.CALLABLE_FOR, [KEPT, invoke], addon.uniqueNumber(), name);
    callables.set(callback, expression);
  }
  return expression;
}

/** Calls `use` on what `run` gives or promises, and `fail` on what either of them throws. */
function whenDone(
  run: () => unknown,
  use: (value: unknown) => void,
  fail: (error: unknown) => void,
): void {
  try {
    const result = run();
    if (isThenable(result)) Promise.resolve(result).then(use).catch(fail);
    else use(result);
  } catch (error) {
    fail(error);
  }
}

/** On the function's own thread, which cannot wait for a promise. */
function callNow(run: () => unknown): Encoded {
  try {
    const result = run();
    if (typeof result === 'number' || result === undefined) return result;
    if (!isThenable(result)) return encodeValue(result);
    const promise: PyObject = evaluate(helperCall(helpers.PROMISE, [KEPT, {}]));
    settle(promise, () => result);
    return expressionOf(promise);
  } catch (error) {
    return helperCall(helpers.THROW, ...partsOf(error));
  }
}

function callForThread(run: () => unknown, request: number): void {
  asCallback(request, (end) => {
    const answer = (outcome: Encoded): void => {
      addon.answer(request, written(outcome));
      end();
    };
    whenDone(
      run,
      (value) => answer(encodeValue(value)),
      (error) => answer(helperCall(helpers.THROW, ...partsOf(error))),
    );
  });
}

/** Gives a Python `Promise` the outcome of `run`, and lets go of it. */
function settle(promise: PyObject, run: () => unknown, after?: () => void): void {
  const end = (expression: Encoded): void => {
    evaluate(expression);
    promise[Symbol.dispose]();
    after?.();
  };
  whenDone(
    run,
    (value) => end(encodeCall(helper(helpers.FULFIL_PROMISE), [promise, value])),
    (error) => end(helperCall(helpers.REJECT_PROMISE, expressionOf(promise), ...partsOf(error))),
  );
}

function expressionOf(proxy: PyObject): Encoded {
  return (referenceOf(proxy) as Reference).expression;
}

/** The arguments of `exception_for` in `errors.py`. */
function partsOf(error: unknown): [Encoded, Encoded] {
  const exception = exceptionOf(error);
  // The error holds its exception, so that must not hold the error: no collector sees both heaps.
  const thrown: Thrown = exception ? new WeakRef(error as PythonError) : { value: error };
  return [[KEPT, thrown], exception ? expressionOf(exception) : textOf(error)];
}

function textOf(error: unknown): string {
  try {
    const name: unknown = (error as Error | undefined)?.name;
    return typeof name === 'string' ? `${name}: ${messageOf(error)}` : describe(error);
  } catch {
    return 'a value that cannot be read';
  }
}
