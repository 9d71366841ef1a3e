/** JavaScript functions as Python callables. `_strided/callbacks.py` is the other half. */

import { describe, messageOf } from '@strided/layout/internal';
import { addon, type Encoded, helper, helperCall } from '../addon/addon.js';
import { written } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import { KEPT } from '../generated/python-tag.js';
import type { Bridge } from '../values/bridge.js';
import type { Thrown } from '../values/decode.js';
import { exceptionOf, type PythonError } from '../values/errors.js';
import { type Reference, referenceOf } from '../values/reference.js';
import type { Callback, PyObject } from '../values/types.js';
import { isThenable } from './then.js';
import { asCallback } from './waiter.js';

const callables = new WeakMap<Callback, Encoded>();

/** What `has_stack_for` in `callback.rs` looks through. */
const STACK_PROBE = new Proxy(Function.prototype, {});

/** The expression for a function's callable. Python holds the function for as long as it has that. */
export function callableOf(bridge: Bridge, callback: Callback): Encoded {
  let expression = callables.get(callback);
  if (expression === undefined) {
    // The first argument says where the outcome goes: back, to a request, or to a Python `Promise`.
    const invoke = (to: undefined | number | Encoded[], ...args: Encoded[]): Encoded => {
      const run = (): unknown => callback(...args.map((argument) => bridge.decode(argument)));
      if (to === undefined) return written(callNow(bridge, run));
      if (typeof to === 'number') callForThread(bridge, run, to);
      else asCallback(undefined, (end) => settle(bridge, bridge.decode(to), run, end));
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
function callNow(bridge: Bridge, run: () => unknown): Encoded {
  try {
    const result = run();
    if (typeof result === 'number' || result === undefined) return result;
    if (!isThenable(result)) return bridge.encodeValue(result);
    const promise: PyObject = bridge.evaluate(helperCall(helpers.PROMISE, [KEPT, {}]));
    settle(bridge, promise, () => result);
    return expressionOf(promise);
  } catch (error) {
    return helperCall(helpers.THROW, ...partsOf(error));
  }
}

function callForThread(bridge: Bridge, run: () => unknown, request: number): void {
  asCallback(request, (end) => {
    const answer = (outcome: Encoded): void => {
      addon.answer(request, written(outcome));
      end();
    };
    whenDone(
      run,
      (value) => answer(bridge.encodeValue(value)),
      (error) => answer(helperCall(helpers.THROW, ...partsOf(error))),
    );
  });
}

/** Gives a Python `Promise` the outcome of `run`, and lets go of it. */
function settle(bridge: Bridge, promise: PyObject, run: () => unknown, after?: () => void): void {
  const end = (expression: Encoded): void => {
    bridge.evaluate(expression);
    promise[Symbol.dispose]();
    after?.();
  };
  whenDone(
    run,
    (value) => end(bridge.encodeCall(helper(helpers.FULFIL_PROMISE), [promise, value])),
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
