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

/** Waits for a passing lock on a file, for as long as `attempt` gives false. */
function* waitingFor(path: string, attempt: () => boolean): Steps<void> {
  const end = performance.now() + LONGEST_WAIT_MS;
  for (let tries = 1; !attempt(); tries++) {
    if (performance.now() > end) {
      const message = `cannot replace ${quoted(path)}: a program has it open, and Windows does not allow that until it is closed. In Python, close the file or its numpy.memmap`;
      throw new StridedError('ERR_IO', message);
    }
    // That program may be this one, with a Python object that was dropped.
    if (tries === 1) collectAll();
    yield* sleep(Math.min(tries, LONGEST_SLEEP_MS));
  }
}

/** Waits until each of these files can be renamed, so that the rename itself seldom has to. */
export function* untilUnlocked(paths: string[]): Steps<void> {
  if (!isWindows() || !backend().isNative) return;
  for (const path of paths) yield* waitingFor(path, () => !backend().files.isKeptInPlace(path));
}

function renamePatiently(from: string, to: string): void {
  const isRenamed = (): boolean => {
    try {
      fs().renameSync(from, to);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EBUSY') return false;
      throw error;
    }
  };
  runNow(waitingFor(from, isRenamed));
}

/** For a file system that cannot replace an open file in one step. A kill leaves the old one in sight. */
function renameInTwoSteps(from: string, to: string): void {
  const aside = `${to}.${crypto.randomUUID().slice(-8)}.old`;
  renamePatiently(to, aside);
  try {
    renamePatiently(from, to);
  } catch (error) {
    fs().renameSync(aside, to);
    throw error;
  }
  discard(aside);
}

function renameOverOnWindows(from: string, to: string): void {
  try {
    renamePatiently(from, to);
  } catch (error) {
    if (codeOf(error) !== 'EPERM' || !fs().statSync(to, { throwIfNoEntry: false })?.isFile())
      throw error;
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
