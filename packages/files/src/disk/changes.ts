/** Notices that an open file was written to. One that is replaced by a rename stays as it was opened. */

import type { Stats } from 'node:fs';
import { newBytes, type Steps } from '@strided/layout/internal';
import { changed, quoted } from '../errors.js';
import { sleep } from '../pause.js';
import type { Opened } from './descriptors.js';
import { fs, utilities } from './node.js';
import { appendsSoFar, isOnlyAppendedTo } from './own-appends.js';
import { attempt } from './paths.js';

/** The longest tick of the clock that stamps files. Two writes within one can get the same time. */
const TICK_MS = 16;

/** Up to this size, comparing a file costs less than waiting for the next tick. */
const SMALL_FILE = 2 ** 18;

/** How long a write could still leave the file's times as they are. */
function restOfTick({ ctimeMs }: Stats): number {
  const age = Date.now() - ctimeMs;
  return Math.abs(age) < TICK_MS ? TICK_MS - age : 0;
}

function isWrittenTo({ path, facts: then }: Opened, now: Stats): boolean {
  if (now.size !== then.size || now.mtimeMs !== then.mtimeMs) return true;
  if (now.ctimeMs === then.ctimeMs) return false;
  // A writer can set mtime back, as `cp -p` does, but not ctime. That has other causes too.
  if ((['nlink', 'mode', 'uid', 'gid'] as const).some((key) => now[key] !== then[key]))
    return false;
  return fs().statSync(path, { throwIfNoEntry: false })?.ino === now.ino;
}

/** Compares a file with what it was when it was opened. */
export class Changes {
  readonly #file: Opened;
  readonly #appends = appendsSoFar();
  /** All of a small file, for as long as its times prove nothing. */
  #content: Uint8Array | undefined;

  constructor(file: Opened) {
    this.#file = file;
  }

  #read(): Uint8Array {
    const { path, descriptor, facts } = this.#file;
    const bytes = newBytes(facts.size);
    attempt('read', path, () => fs().readSync(descriptor, bytes, 0, bytes.length, 0));
    return bytes;
  }

  /** Makes sure that any later write will show, even if the file was written just now. Gives whether it waited. */
  *watch(): Steps<boolean> {
    const { facts } = this.#file;
    const rest = restOfTick(facts);
    if (rest === 0) return false;
    if (facts.size <= SMALL_FILE) {
      this.#content = this.#read();
      return false;
    }
    yield* sleep(rest);
    return true;
  }

  /** Throws if the file was written to, except by this thread's appends. Gives its size. */
  check(): number {
    const { path, descriptor, facts } = this.#file;
    const now = attempt('read', path, () => fs().fstatSync(descriptor));
    if (isOnlyAppendedTo(facts, now, this.#appends)) return now.size;
    if (attempt('read', path, () => isWrittenTo(this.#file, now))) throw changed(quoted(path));
    if (this.#content === undefined) return now.size;
    const isLastTime = restOfTick(facts) === 0;
    if (!utilities().isDeepStrictEqual(this.#content, this.#read())) throw changed(quoted(path));
    if (isLastTime) this.#content = undefined;
    return now.size;
  }
}
