import { nextTurn } from '@strided/buffer/internal/backend';
import { type Steps, step } from '@strided/layout/internal';

/** Lets the event loop turn, between pieces of work that have no other way to. */
export function pause(): Steps<void> {
  return step(
    () => {},
    () =>
      'setImmediate' in globalThis ? new Promise((resolve) => setImmediate(resolve)) : nextTurn(),
  );
}

/** Waits. Only Node lets its main thread do that synchronously. */
export function sleep(ms: number): Steps<unknown> {
  return step<unknown>(
    () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms),
    () => new Promise((resolve) => setTimeout(resolve, ms)),
  );
}
