/**
 * Knows, across `await`s, which callback the running code belongs to, if another thread waits for
 * it. The calls that such code makes must not be queued behind that thread.
 */

import type { AsyncLocalStorage } from 'node:async_hooks';

/** A thread or a coroutine that waits for a callback. */
export interface Waiter {
  /** The addon's number for a thread's wait. A coroutine has no thread to lend. */
  readonly request: number | undefined;
  isWaiting: boolean;
}

let storage: AsyncLocalStorage<Waiter> | undefined;
let waiting = 0;

/** Not at once, since enabling it again for each of many callbacks would cost a tenth of their time. */
const DISABLE_AFTER_MS = 100;
let isDisableDue = false;

/** Runs `work` as part of the callback for a request. It must call `end` once, when that is over. */
export function asCallback(request: number | undefined, work: (end: () => void) => void): void {
  storage ??= new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)();
  const waiter = { request, isWaiting: true };
  waiting++;
  storage.run(waiter, work, () => {
    waiter.isWaiting = false;
    if (--waiting > 0 || isDisableDue) return;
    isDisableDue = true;
    setTimeout(disable, DISABLE_AFTER_MS).unref();
  });
}

/** While it is enabled, Node 20 and 22 slow down every promise of the thread. */
function disable(): void {
  isDisableDue = false;
  if (waiting === 0) storage?.disable();
}

/** The thread that waits for the running code. */
export function currentWaiter(): Waiter | undefined {
  const waiter = storage?.getStore();
  return waiter?.isWaiting ? waiter : undefined;
}
