/**
 * Knows, across `await`s, which callback the running code belongs to, if another thread waits for
 * it. The calls that such code makes or awaits must not stay queued behind that thread.
 */

import type { AsyncLocalStorage } from 'node:async_hooks';
import { addon } from '../addon/addon.js';

/** How long a callback waits for a promise that was made elsewhere, before that is taken to need the queue. */
const STUCK_AFTER_MS = 3000;

/** A thread or a coroutine that waits for a callback. */
export class Waiter {
  /** The addon's number for a thread's wait. A coroutine has no thread to lend. */
  readonly request: number | undefined;
  isWaiting = true;
  /** The callback's promises that wait for one that was made elsewhere. */
  #borrowed: Set<Promise<unknown>> | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(request: number | undefined) {
    this.request = request;
  }

  /** A turn later, so that a callback which does not wait for the call leaves it in its order. */
  offer(call: number): void {
    setImmediate(() => this.isWaiting && addon.offer(call, this.request));
  }

  /** Nothing shows what a promise from elsewhere waits for, and it may be a queued call. */
  noteBorrowed(promise: Promise<unknown>): void {
    this.#borrowed ??= new Set();
    this.#borrowed.add(promise);
    this.#timer ??= setTimeout(() => this.#serveQueue(true), STUCK_AFTER_MS).unref();
  }

  noteSettled(promise: Promise<unknown>): void {
    if (!this.#borrowed?.delete(promise) || this.#borrowed.size > 0) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#serveQueue(false);
  }

  #serveQueue(mustServe: boolean): void {
    if (this.request !== undefined) addon.serveQueue(this.request, mustServe);
  }

  end(): void {
    this.isWaiting = false;
    this.#borrowed = undefined;
    clearTimeout(this.#timer);
  }
}

let storage: AsyncLocalStorage<Waiter> | undefined;
let waiting = 0;

/** The waiter under which each promise was made, and the call that each of ours stands for. */
const makers = new WeakMap<Promise<unknown>, Waiter>();
const calls = new WeakMap<Promise<unknown>, number>();
let stopWatching: (() => void) | undefined;

/** Notes that a promise is settled by a call that may be queued. */
export function noteCall(promise: Promise<unknown>, call: number): void {
  calls.set(promise, call);
}

/** `await` and `then` both make a promise, whose parent is the one that they wait for. */
function onPromise(promise: Promise<unknown>, parent: Promise<unknown> | undefined): void {
  const waiter = currentWaiter();
  if (waiter === undefined) return;
  makers.set(promise, waiter);
  if (parent === undefined || makers.get(parent) === waiter) return;
  const call = calls.get(parent);
  if (call === undefined) waiter.noteBorrowed(promise);
  else waiter.offer(call);
}

function watchPromises(): () => void {
  const settled = (promise: Promise<unknown>): void => makers.get(promise)?.noteSettled(promise);
  try {
    const { promiseHooks } = process.getBuiltinModule('node:v8');
    return promiseHooks.createHook({ init: onPromise, settled }) as () => void;
  } catch {
    // Bun has no such hooks.
    return () => {};
  }
}

/** Not at once, since enabling it again for each of many callbacks would cost a tenth of their time. */
const DISABLE_AFTER_MS = 100;
let isDisableDue = false;

/** Runs `work` as part of a waiter's callback. */
export function runFor<T>(waiter: Waiter, work: () => T): T {
  storage ??= new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)();
  return storage.run(waiter, work);
}

/** Starts a wait for a callback, which {@link endWait} must end. */
export function startWait(request: number | undefined): Waiter {
  stopWatching ??= watchPromises();
  waiting++;
  return new Waiter(request);
}

/** See {@link startWait}. */
export function endWait(waiter: Waiter): void {
  waiter.end();
  if (--waiting > 0 || isDisableDue) return;
  isDisableDue = true;
  setTimeout(disable, DISABLE_AFTER_MS).unref();
}

/** While these are enabled, every promise of the thread is slower. */
function disable(): void {
  isDisableDue = false;
  if (waiting > 0) return;
  storage?.disable();
  stopWatching?.();
  stopWatching = undefined;
}

/** The thread that waits for the running code. */
export function currentWaiter(): Waiter | undefined {
  const waiter = waiting === 0 ? undefined : storage?.getStore();
  return waiter?.isWaiting ? waiter : undefined;
}
