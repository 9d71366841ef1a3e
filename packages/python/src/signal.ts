/** Abort signals, which any number of calls may share. */

const actionsBySignal = new WeakMap<AbortSignal, Set<() => void>>();

function runActions(this: AbortSignal): void {
  for (const action of actionsBySignal.get(this) ?? []) action();
  actionsBySignal.delete(this);
}

/**
 * Calls `action` when `signal` aborts, or now if it has. Gives the function that undoes this. A signal
 * gets one listener, since Node warns of more than ten.
 */
export function onAbort(signal: AbortSignal | undefined, action: () => void): () => void {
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
