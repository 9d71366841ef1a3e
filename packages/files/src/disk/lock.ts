/** Keeps other threads and processes from writing a file, or a model's folder, at the same time. */

import { backend } from '@strided/buffer/internal/backend';
import { type Steps, StridedError } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { sleep } from '../pause.js';
import { openDescriptor } from './descriptors.js';
import { fs, paths } from './node.js';
import { codeOf, isWindows } from './paths.js';

/** The holder may be waiting for this thread, so the wait has an end. */
const LONGEST_WAIT_MS = 60_000;
const LONGEST_SLEEP_MS = 8;

/** libuv's flags for a file that no other can open meanwhile, and that goes when it is closed. */
const [EXCLUSIVE, TEMPORARY] = [0x10000000, 0x40];

/** What this thread has locked. Only a synchronous call that has overtaken the holder asks for one again. */
const held: Set<string> = /* @__PURE__ */ new Set();

/** `take` gives the function that gives the lock up, or nothing while another holds it. */
function* holding<T>(
  key: string,
  path: string,
  take: () => (() => void) | undefined,
  work: Steps<T>,
): Steps<T> {
  if (held.has(key)) return yield* work;
  const end = performance.now() + LONGEST_WAIT_MS;
  let release = take();
  for (let tries = 1; release === undefined; tries++) {
    if (performance.now() > end) {
      const message = `cannot write ${quoted(path)}: another thread or process has been writing it for ${LONGEST_WAIT_MS / 1000} s`;
      throw new StridedError('ERR_IO', message);
    }
    yield* sleep(Math.random() * Math.min(tries, LONGEST_SLEEP_MS));
    release = take();
  }
  held.add(key);
  try {
    return yield* work;
  } finally {
    held.delete(key);
    release();
  }
}

/** Runs `work` with the lock of the open file at `path`. Without the addon there are no locks. */
export function withLock<T>(descriptor: number, path: string, work: Steps<T>): Steps<T> {
  if (!backend().isNative) return work;
  const { lock } = backend().files;
  // Closing would not give it up, since a forked child shares the lock.
  const take = () => (lock(descriptor, true) ? () => lock(descriptor, false) : undefined);
  return holding(`${fs().fstatSync(descriptor, { bigint: true }).ino} ${path}`, path, take, work);
}

/** Windows locks no folder, so a file in it stands for the lock. */
function takeLockFile(folder: string): (() => void) | undefined {
  const path = paths().join(folder, '.strided-lock');
  try {
    const descriptor = openDescriptor(path, fs().constants.O_CREAT | EXCLUSIVE | TEMPORARY);
    return () => fs().closeSync(descriptor);
  } catch (error) {
    // The second comes while the last holder's file is being removed.
    if (['EBUSY', 'EPERM'].includes(codeOf(error))) return undefined;
    throw error;
  }
}

/** Runs `work` with the lock of a folder that can be written to. */
export function* withFolderLock<T>(folder: string, work: Steps<T>): Steps<T> {
  if (isWindows()) return yield* holding(folder, folder, () => takeLockFile(folder), work);
  const descriptor = openDescriptor(folder, 'r');
  try {
    return yield* withLock(descriptor, folder, work);
  } finally {
    fs().closeSync(descriptor);
  }
}
