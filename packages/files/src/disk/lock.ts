/** Keeps other threads and processes from writing a file, or a model's folder, at the same time. */

import { backend } from '@strided/buffer/internal/backend';
import { type Steps, StridedError } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { sleep } from '../pause.js';
import { fs } from './node.js';

/** The holder may be waiting for this thread, so the wait has an end. */
const LONGEST_WAIT_MS = 60_000;
const LONGEST_SLEEP_MS = 8;

/** What this thread has locked. Only a synchronous call that has overtaken the holder asks for one again. */
const held: Set<string> = /* @__PURE__ */ new Set();

/** Runs `work` with the lock of the open file at `path`. Without the addon there are no locks. */
export function* withLock<T>(descriptor: number, path: string, work: Steps<T>): Steps<T> {
  const key = `${fs().fstatSync(descriptor).ino} ${path}`;
  if (held.has(key) || !backend().isNative) return yield* work;
  const { lock } = backend().files;
  const end = performance.now() + LONGEST_WAIT_MS;
  for (let tries = 1; !lock(descriptor, true); tries++) {
    if (performance.now() > end) {
      const message = `cannot write ${quoted(path)}: another thread or process has been writing it for ${LONGEST_WAIT_MS / 1000} s`;
      throw new StridedError('ERR_IO', message);
    }
    yield* sleep(Math.random() * Math.min(tries, LONGEST_SLEEP_MS));
  }
  held.add(key);
  try {
    return yield* work;
  } finally {
    held.delete(key);
    // Closing would not do, since a forked child shares the lock.
    lock(descriptor, false);
  }
}
