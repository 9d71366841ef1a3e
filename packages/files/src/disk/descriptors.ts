/** Every file is opened here. */

import type { Stats } from 'node:fs';
import { acquiring } from '@strided/buffer/internal/memory';
import { type Steps, StridedError, step } from '@strided/layout/internal';
import { quoted } from '../errors.js';
import { fs } from './node.js';
import { attempt, codeOf, promised } from './paths.js';

/** A regular file, which the caller closes. */
export interface Opened {
  path: string;
  descriptor: number;
  /** As it was when it was opened. */
  facts: Stats;
}

/** Opens at once. It throws Node's own errors. */
export function openDescriptor(path: string, flags: string | number, mode?: number): number {
  return acquiring(() => fs().openSync(path, flags, mode));
}

/** Opens a pipe or a device for writing, which may wait for its reader. */
export function openDevice(path: string): Steps<number> {
  return step(
    () => openDescriptor(path, 'w'),
    () => promised<number>((done) => fs().open(path, 'w', done)),
  );
}

/** Closes, which may wait for the disk. */
export function closeDescriptor(descriptor: number): Steps<void> {
  return step(
    () => fs().closeSync(descriptor),
    () => promised((done) => fs().close(descriptor, done)),
  );
}

/** Waits until what was written is on the disk, with the file's size. */
export function* syncDescriptor(descriptor: number): Steps<void> {
  try {
    yield* step(
      () => fs().fsyncSync(descriptor),
      () => promised((done) => fs().fsync(descriptor, done)),
    );
  } catch (error) {
    // These come from a file system that cannot sync.
    if (!['EINVAL', 'ENOTSUP', 'ENOSYS'].includes(codeOf(error))) throw error;
  }
}

/** Opens a regular file. */
export function openFile(path: string, isWritable = false): Opened {
  const { fstatSync, closeSync, readSync, constants } = fs();
  // Opening a pipe would wait for its writer.
  const flags = (isWritable ? constants.O_RDWR : constants.O_RDONLY) | constants.O_NONBLOCK;
  return attempt('open', path, () => {
    const descriptor = openDescriptor(path, flags);
    try {
      const facts = fstatSync(descriptor);
      if (facts.isFile()) return { path, descriptor, facts };
      if (facts.isDirectory()) readSync(descriptor, new Uint8Array(1));
      throw new StridedError(
        'ERR_IO',
        `cannot open ${quoted(path)}: it is no regular file; read it into bytes, and pass those`,
      );
    } catch (error) {
      closeSync(descriptor);
      throw error;
    }
  });
}
