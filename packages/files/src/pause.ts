import { type Steps, step } from '@strided/layout/internal';

/** Lets the event loop turn, between pieces of work that have no other way to. */
export function pause(): Steps<void> {
  return step(
    () => {},
    () => new Promise((resolve) => (globalThis.setImmediate ?? setTimeout)(resolve)),
  );
}
