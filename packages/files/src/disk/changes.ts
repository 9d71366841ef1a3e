/** Notices that an open file was written to. One that is replaced by a rename stays as it was opened. */

import type { Stats } from 'node:fs';
import { newBytes, type Steps, StridedError, step } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import type { Opened } from './descriptors.js';
import { fs, utilities } from './node.js';
import { attempt } from './paths.js';

/** The longest tick of the clock that stamps files. Two writes within one can get the same time. */
const TICK_MS = 16;

/** Up to this size, comparing a file costs less than waiting for the next tick. */
const SMALL_FILE = 2 ** 18;

/** The error for a file that is not as it was. */
export function changed(path: string, since = 'it was opened'): StridedError {
  return new StridedError('ERR_IO', `${quoted(path)} has changed since ${since}; open it again`);
}

/** How long a write could still leave the file's times as they are. */
function restOfTick({ ctimeMs }: Stats): number {
  const age = Date.now() - ctimeMs;
  return Math.abs(age) < TICK_MS ? TICK_MS - age : 0;
}

function isWrittenTo({ path, descriptor, facts: then }: Opened): boolean {
  const now = fs().fstatSync(descriptor);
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

  /** Makes sure that any later write will show, even if the file was written just now. */
  *watch(): Steps<void> {
    const { facts } = this.#file;
    const rest = restOfTick(facts);
    if (rest === 0) return;
    if (facts.size <= SMALL_FILE) {
      this.#content = this.#read();
      return;
    }
    yield* step<unknown>(
      () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, rest),
      () => new Promise((resolve) => setTimeout(resolve, rest)),
    );
  }

  /** Throws if the file was written to. */
  check(): void {
    const { path, facts } = this.#file;
    if (attempt('read', path, () => isWrittenTo(this.#file))) throw changed(path);
    if (this.#content === undefined) return;
    const isLastTime = restOfTick(facts) === 0;
    if (!utilities().isDeepStrictEqual(this.#content, this.#read())) throw changed(path);
    if (isLastTime) this.#content = undefined;
  }
}
