/** JavaScript functions as Python callables. `_strided/callbacks.py` is the other half. */

import { typeChecks } from '@strided/buffer/internal/memory';
import { describe, messageOf } from '@strided/layout/internal';
import { addon, type Encoded, helper, helperCall, type Written } from '../addon/addon.js';
import { written } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import { KEPT } from '../generated/python-tag.js';
import type { Bridge } from '../values/bridge.js';
import type { Thrown } from '../values/decode.js';
import { exceptionOf, type PythonError } from '../values/errors.js';
import { type Reference, referenceOf } from '../values/reference.js';
import type { Callback, PyObject, PyValue } from '../values/types.js';
import { type Context, captureContext, isEmpty } from './context.js';
import { collectCyclesOf } from './cycles.js';
import { isThenable } from './then.js';
import { currentWaiter, endWait, runFor, startWait, type Waiter } from './waiter.js';

/**
 * What `has_stack_for` in `callback.rs` looks through. It throws unless 64 KiB of stack are left,
 * because Node aborts if the stack runs out while it enters or leaves a context.
 */
const STACK_PROBE = new Proxy(Function.prototype, {
  has: () => Reflect.apply(() => false, undefined, { length: 8192 }),
});

/** A function, and the context that it runs in. */
interface Passed {
  readonly callback: Callback;
  context: Context | undefined;
}

/** Each function's plain callable, which stands for it wherever no `AsyncLocalStorage` has a store. */
const callables = new WeakMap<Callback, Passed & { expression: Encoded }>();

/** The expression for a function's callable. Python holds the function for as long as it has that. */
export function callableOf(bridge: Bridge, callback: Callback): Encoded {
  const isAsync =
    typeChecks().isAsyncFunction(callback) && !typeChecks().isGeneratorFunction(callback);
  let plain = callables.get(callback);
  if (plain === undefined) {
    plain = { callback, context: undefined, expression: undefined };
    const name = (typeof callback.name === 'string' && callback.name) || 'callback';
    const number = addon.uniqueNumber();
    plain.expression = helperCall(
      helpers.CALLABLE_FOR,
      invokerOf(bridge, plain),
      number,
      name,
      isAsync,
    );
    callables.set(callback, plain);
    collectCyclesOf(bridge);
  }
  const context = captureContext();
  if (!isEmpty(context)) {
    const invoker = invokerOf(bridge, { callback, context });
    return helperCall(helpers.CALLABLE_IN_CONTEXT, plain.expression, invoker, isAsync);
  }
  plain.context = context;
  return plain.expression;
}

/**
 * Where a call's outcome goes: back to this thread, to another thread's request, to the request of an
 * asyncio loop, which is in a list, or to a Python `Promise`.
 */
type Destination = undefined | number | Encoded[];

/** The function that the addon calls. */
function invokerOf(bridge: Bridge, passed: Passed): Encoded {
  const { callback } = passed;
  const invoke = (to: Destination, ...args: Encoded[]): Written => {
    const context = passed.context as Context;
    if (to !== undefined) {
      const run = (): unknown => callback(...decodeAll(bridge, args));
      context.runInAsyncScope(callForOther, undefined, bridge, run, to);
      return undefined;
    }
    // Whoever waits for the code that called Python waits for this too.
    const waiter = currentWaiter();
    const run = (): unknown => {
      const values = decodeAll(bridge, args);
      if (waiter === undefined) return context.runInAsyncScope(callback, undefined, ...values);
      return context.runInAsyncScope(() => runFor(waiter, () => callback(...values)));
    };
    return written(callNow(bridge, run));
  };
  return [KEPT, Object.setPrototypeOf(invoke, STACK_PROBE)];
}

function decodeAll(bridge: Bridge, args: Encoded[]): PyValue[] {
  for (let at = 0; at < args.length; at++) args[at] = bridge.decode(args[at]);
  return args;
}

function callForOther(bridge: Bridge, run: () => unknown, to: number | Encoded[]): void {
  const target: number | [number] | PyObject = bridge.decode(to);
  const waiter = startWait(typeof target === 'number' ? target : undefined);
  runFor(waiter, () => {
    if (typeof target === 'function') settle(bridge, target, run, () => endWait(waiter));
    else if (typeof target === 'number') callForThread(bridge, run, waiter, target);
    else callForLoop(bridge, run, waiter, target[0]);
  });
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

/** For a caller that cannot wait for a promise, and so gets an awaitable. `after` follows the outcome. */
function callNow(bridge: Bridge, run: () => unknown, after?: () => void): Encoded {
  let outcome: Encoded;
  try {
    const result = run();
    if (typeof result === 'number' || result === undefined) outcome = result;
    else if (isThenable(result)) return awaitableOf(bridge, result, after);
    else outcome = bridge.encodeValue(result);
  } catch (error) {
    outcome = helperCall(helpers.THROW, ...partsOf(error));
  }
  after?.();
  return outcome;
}

function awaitableOf(bridge: Bridge, result: PromiseLike<unknown>, after?: () => void): Encoded {
  const promise: PyObject = bridge.evaluate(helperCall(helpers.PROMISE, [KEPT, {}]));
  settle(bridge, promise, () => result, after);
  return expressionOf(promise);
}

function callForLoop(bridge: Bridge, run: () => unknown, waiter: Waiter, request: number): void {
  const outcome = callNow(bridge, run, () => endWait(waiter));
  addon.answer(request, written(outcome));
}

function callForThread(bridge: Bridge, run: () => unknown, waiter: Waiter, request: number): void {
  const answer = (outcome: Encoded): void => {
    addon.answer(request, written(outcome));
    endWait(waiter);
  };
  whenDone(
    run,
    (value) => answer(bridge.encodeValue(value)),
    (error) => answer(helperCall(helpers.THROW, ...partsOf(error))),
  );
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
