/** The `AsyncLocalStorage` context in which a function is passed to Python, and later runs. */

import type { AsyncResource } from 'node:async_hooks';
import { Waiter } from './waiter.js';

/** A captured context. */
export type Context = AsyncResource;

let hooks: typeof import('node:async_hooks') | undefined;
let canSeeStores: boolean | undefined;

/** The context of the running code. */
export function captureContext(): Context {
  hooks ??= process.getBuiltinModule('node:async_hooks');
  return new hooks.AsyncResource('strided:callback');
}

/** Node has no public way to list them. It keeps each under a symbol, or from version 24 in one map. */
function storesOf(context: Context): unknown[] {
  const stores: unknown[] = [];
  for (const key of Object.getOwnPropertySymbols(context)) {
    const value: unknown = Reflect.get(context, key);
    if (key.description === 'kResourceStore') stores.push(value);
    if (key.description === 'context_frame')
      stores.push(...((value as Map<unknown, unknown>)?.values() ?? []));
  }
  return stores;
}

function probe(): boolean {
  const storage = new (process.getBuiltinModule('node:async_hooks').AsyncLocalStorage)();
  const isSeen = storage.run(storage, () => storesOf(captureContext()).includes(storage));
  storage.disable();
  return isSeen;
}

/** Whether a context is sure to have none of the program's stores. All such contexts are alike. */
export function isEmpty(context: Context): boolean {
  canSeeStores ??= probe();
  return canSeeStores && storesOf(context).every((it) => it === undefined || it instanceof Waiter);
}
