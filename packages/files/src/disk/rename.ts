/**
 * Replaces and removes files, which may be open or mapped. Elsewhere that is one call, but Windows refuses
 * it for a file that is open, and refuses even a rename while some programs have it, as a virus scanner does.
 */

import { backend } from '@strided/buffer/internal/backend';
import { collectAll } from '@strided/buffer/internal/memory';
import { runNow, type Steps, StridedError } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { sleep } from '../pause.js';
import { discard } from './drafts.js';
import { fs } from './node.js';
import { codeOf, isWindows } from './paths.js';

const [LONGEST_WAIT_MS, LONGEST_SLEEP_MS] = [2000, 50];

const isRefusal = (error: unknown): boolean => ['EBUSY', 'EPERM'].includes(codeOf(error));

/** Renames on Windows, and waits for a passing lock on the file. */
function* renamePatiently(from: string, to: string): Steps<void> {
  const end = performance.now() + LONGEST_WAIT_MS;
  for (let tries = 1; ; tries++) {
    try {
      return fs().renameSync(from, to);
    } catch (cause) {
      if (codeOf(cause) !== 'EBUSY') throw cause;
      if (performance.now() > end) {
        const message = `cannot replace ${quoted(from)}: a program has it open, and Windows does not allow that until it is closed. In Python, close the file or its numpy.memmap`;
        throw new StridedError('ERR_IO', message, { cause });
      }
    }
    // That program may be this one, with a Python object that was dropped.
    if (tries === 1) collectAll();
    yield* sleep(Math.min(tries, LONGEST_SLEEP_MS));
  }
}

/** Waits until each of these files can be renamed, and throws if one stays locked. It changes nothing. */
export function* untilUnlocked(paths: string[]): Steps<void> {
  if (!isWindows()) return;
  for (const path of paths) {
    try {
      yield* renamePatiently(path, path);
    } catch (error) {
      // Any other failure is for the real rename to meet.
      if (error instanceof StridedError) throw error;
    }
  }
}

/** For a file system that cannot replace an open file in one step. A kill leaves the old one in sight. */
function renameInTwoSteps(from: string, to: string): void {
  const aside = `${to}.${crypto.randomUUID().slice(-8)}.old`;
  runNow(renamePatiently(to, aside));
  try {
    runNow(renamePatiently(from, to));
  } catch (error) {
    fs().renameSync(aside, to);
    throw error;
  }
  discard(aside);
}

function renameOverOnWindows(from: string, to: string): void {
  try {
    runNow(renamePatiently(from, to));
  } catch (error) {
    if (!isRefusal(error) || !fs().statSync(to, { throwIfNoEntry: false })?.isFile()) throw error;
    if (!(backend().isNative && backend().files.renameOverOpen(from, to)))
      renameInTwoSteps(from, to);
  }
}

/** Renames a file over another, whose readers keep what they have opened or mapped. */
export function renameOver(from: string, to: string): void {
  if (isWindows()) renameOverOnWindows(from, to);
  else fs().renameSync(from, to);
}

/** Frees a file's name, if there is such a file. Its readers keep what they have opened or mapped. */
export function removeFile(path: string): void {
  if (isWindows() && fs().existsSync(path)) discard(path);
  else fs().rmSync(path, { force: true });
}
