/** Calls that run on other threads, as promises that a signal can abort. */

import { onAbort } from '@strided/layout/internal';
import { addon, type Encoded, helperCall } from '../addon/addon.js';
import { written } from '../addon/slots.js';
import * as helpers from '../generated/python-helper.js';
import type { Bridge } from '../values/bridge.js';
import { isFailure } from '../values/decode.js';
import { exceptionOf } from '../values/errors.js';
import { type Reference, referenceOf } from '../values/reference.js';
import type { PyValue } from '../values/types.js';
import { resolveWith } from './then.js';
import { currentWaiter, noteCall } from './waiter.js';

/** Hands a call to the addon, and gives its number. */
export type Submit = (onEnd: (result: Encoded) => void) => number;

/** Releases the objects of a result that nobody wants. */
export function discard(bridge: Bridge, result: Encoded): void {
  referenceOf(
    isFailure(result) ? exceptionOf(bridge.errorOf(result)) : bridge.decode(result),
  )?.release();
}

/** The outcome of a call. `submit` may throw, and is not called if `signal` has already aborted. */
export function outcomeOf(
  bridge: Bridge,
  submit: Submit,
  signal: AbortSignal | undefined,
): Promise<PyValue> {
  let call = -1;
  const outcome = new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    call = submit((result) => {
      stopListening();
      if (signal?.aborted) return discard(bridge, result);
      try {
        const value: unknown = bridge.decode(result);
        const reference = referenceOf(value);
        if (!reference?.isCoroutine) return resolveWith(resolve, value);
        resolve(runAwaitable(bridge, reference, signal));
        reference.release();
      } catch (error) {
        reject(error);
      }
    });
    const stopListening = onAbort(signal, () => {
      addon.abort(call);
      reject(signal?.reason);
    });
  });
  noteCall(outcome, call);
  return outcome;
}

/** Queues an expression for an executor, and for the thread that waits for this code, if one does. */
export function queued(expression: () => Encoded, executor: number | undefined): Submit {
  return (onEnd) => {
    const call = addon.evaluateAsync(written(expression()), onEnd, executor);
    currentWaiter()?.offer(call);
    return call;
  };
}

/** Awaits a Python object on the asyncio loop. */
export function runAwaitable(
  bridge: Bridge,
  awaitable: Reference,
  signal?: AbortSignal,
): Promise<PyValue> {
  const { expression } = awaitable;
  if (signal?.aborted) bridge.evaluate(helperCall(helpers.DISCARD, expression));
  const starter = helperCall(helpers.STARTER_OF, expression);
  return outcomeOf(bridge, (onEnd) => addon.startTask(written(starter), onEnd), signal);
}
