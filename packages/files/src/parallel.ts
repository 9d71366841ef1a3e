/** Work that waits side by side. */

import { onAbort, runLater, runNow, type Steps, step } from '@strided/layout/internal';

/** A controller that also aborts when `signal` does, and the function that ends that. */
export function following(signal: AbortSignal | undefined): [AbortController, () => void] {
  const controller = new AbortController();
  return [controller, onAbort(signal, () => controller.abort(signal?.reason))];
}

/** Settles as `promise` does, or rejects as soon as `signal` aborts. */
export function abortable<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (signal === undefined) return promise;
  return new Promise((resolve, reject) => {
    const forget = onAbort(signal, () => reject(signal.reason));
    promise.then(resolve, reject).finally(forget);
  });
}

type Lane = (lane: number, signal: AbortSignal | undefined) => Steps<void>;

async function runAll(count: number, signal: AbortSignal | undefined, run: Lane): Promise<void> {
  const [controller, forget] = following(signal);
  const lanes = Array.from({ length: count }, (_, lane) =>
    runLater(run(lane, controller.signal)).catch((error) => controller.abort(error)),
  );
  await Promise.all(lanes);
  forget();
  controller.signal.throwIfAborted();
}

/** Runs `count` lanes of work at once. The first failure aborts the rest, and is thrown when all have ended. */
export function inLanes(count: number, signal: AbortSignal | undefined, run: Lane): Steps<void> {
  if (count === 1) return run(0, signal);
  return step(
    () => {
      for (let lane = 0; lane < count; lane++) runNow(run(lane, signal));
    },
    () => runAll(count, signal, run),
  );
}

/** Runs `use` on each item, on up to `width` at once. */
export function eachInLanes<T>(
  items: readonly T[],
  width: number,
  signal: AbortSignal | undefined,
  use: (item: T, signal: AbortSignal | undefined) => Steps<void>,
): Steps<void> {
  let next = 0;
  return inLanes(Math.min(width, items.length), signal, function* (_, own) {
    while (next < items.length) {
      own?.throwIfAborted();
      yield* use(items[next++], own);
    }
  });
}

/** Gives what `work` gives, which runs once if it succeeds, however many wait for it. */
export function once<T extends object>(work: () => Steps<T>): () => Steps<T> {
  let result: T | undefined;
  let running: Promise<T> | undefined;
  const later = (): Promise<T> => {
    running ??= runLater(work()).finally(() => {
      running = undefined;
    });
    return running;
  };
  return function* () {
    result ??= yield* step(() => runNow(work()), later);
    return result;
  };
}
