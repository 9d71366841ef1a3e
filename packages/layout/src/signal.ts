/** Abort signals, which any number of calls may share. */

import { describe } from './describe.js';
import { StridedError } from './errors.js';

/** What is used of an `AbortSignal`. */
interface Signal {
  readonly aborted: boolean;
  addEventListener(type: 'abort', listener: () => void, options: { once: true }): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** A `signal` option, from any realm. */
export function checkedSignal<S extends Signal>(signal: S | undefined): S | undefined {
  if (signal === undefined) return undefined;
  if (typeof signal?.addEventListener === 'function' && 'aborted' in signal) return signal;
  throw new StridedError('ERR_ARGUMENT', `signal must be an AbortSignal, got ${describe(signal)}`);
}

const actionsBySignal = /* @__PURE__ */ new WeakMap<Signal, Set<() => void>>();

function runActions(this: Signal): void {
  for (const action of actionsBySignal.get(this) ?? []) action();
  actionsBySignal.delete(this);
}

/**
 * Calls `action` when `signal` aborts, or now if it has. Gives the function that undoes this. A signal
 * gets one listener, since Node warns of more than ten.
 */
export function onAbort(signal: Signal | undefined, action: () => void): () => void {
  if (signal?.aborted) action();
  if (signal === undefined || signal.aborted) return () => {};
  const actions = actionsBySignal.get(signal) ?? new Set();
  actionsBySignal.set(signal, actions.add(action));
  signal.addEventListener('abort', runActions, { once: true });
  return () => {
    if (actions.delete(action) && actions.size === 0) {
      signal.removeEventListener('abort', runActions);
    }
  };
}
