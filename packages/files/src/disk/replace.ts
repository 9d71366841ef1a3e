/** Writes a file so that it is either whole and new, or as it was. */

import type { Stats } from 'node:fs';
import { backend } from '@strided/buffer/internal/backend';
import { type Steps, step } from '@strided/layout/internal';
import type { Sink } from '../content.js';
import { closeDescriptor, openDescriptor, openDevice } from './descriptors.js';
import { sweepDrafts, withDraft } from './drafts.js';
import { refuseIfMapped } from './mappings.js';
import { fs, paths, thisProcess } from './node.js';
import { inTurn, targetOf } from './order.js';
import { codeOf, ioError, promised } from './paths.js';
import { FileSink } from './sink.js';

/** From this size, finding room for a file and freeing it take time. */
const LARGE_FILE = 2 ** 24;

/** What a save writes. */
interface Writing {
  leastSize: number;
  write(sink: Sink): Steps<void>;
}

function factsOf(path: string): Stats | undefined {
  return fs().statSync(path, { throwIfNoEntry: false });
}

function inherit(descriptor: number, { mode, uid, gid }: Stats): void {
  try {
    fs().fchmodSync(descriptor, mode & 0o777);
    fs().fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away, and some file systems have neither.
  }
}

function* sync(descriptor: number): Steps<void> {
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

function* writeInPlace(path: string, { write }: Writing): Steps<void> {
  const descriptor = yield* openDevice(path);
  try {
    const sink = new FileSink(descriptor, false);
    yield* write(sink);
    yield* sink.flush();
  } finally {
    yield* closeDescriptor(descriptor);
  }
}

function* writeDraft(draft: string, path: string, { leastSize, write }: Writing): Steps<void> {
  const old = factsOf(path);
  // A rename would replace even a file that is read-only.
  if (old !== undefined) fs().accessSync(path, fs().constants.W_OK);
  // Not off the event loop, where an exit could not see that it is being made.
  const descriptor = openDescriptor(draft, 'wx', old === undefined ? 0o666 : old.mode & 0o777);
  try {
    if (old !== undefined) inherit(descriptor, old);
    if (leastSize >= LARGE_FILE && backend().isNative)
      backend().files.reserve(descriptor, leastSize);
    const sink = new FileSink(descriptor, true);
    yield* write(sink);
    yield* sink.flush();
    // Or the rename could reach the disk before the data, and a power cut lose both versions.
    if (fs().existsSync(path)) yield* sync(descriptor);
  } finally {
    yield* closeDescriptor(descriptor);
  }
}

/** Keeps a large file open, so that closing it frees its blocks, and not the rename. Windows forbids that. */
function holdIfLarge(path: string, { size }: Stats): number | undefined {
  if (size < LARGE_FILE || thisProcess().platform === 'win32') return undefined;
  try {
    return openDescriptor(path, 'r');
  } catch {
    return undefined;
  }
}

/** It renames before its first step, so that no other save or mapping can come between. */
function* putInPlace(draft: string, path: string): Steps<void> {
  const old = factsOf(path);
  if (old !== undefined) refuseIfMapped(path);
  const held = old && holdIfLarge(path, old);
  try {
    fs().renameSync(draft, path);
  } finally {
    if (held !== undefined) yield* closeDescriptor(held);
  }
}

/** Writes a draft beside the file, and renames it over that. A device or a pipe is written in place. */
export function* replaceFile(
  given: string,
  leastSize: number,
  write: (sink: Sink) => Steps<void>,
): Steps<void> {
  try {
    const target = targetOf(given);
    const { path } = target;
    yield* inTurn(target, function* (isOvertaken) {
      if (factsOf(path)?.isFile() === false) return yield* writeInPlace(path, { leastSize, write });
      if (isOvertaken()) return;
      const folder = paths().dirname(path);
      yield* sweepDrafts(folder);
      yield* withDraft(folder, function* (draft) {
        yield* writeDraft(draft, path, { leastSize, write });
        if (!isOvertaken()) yield* putInPlace(draft, path);
      });
    });
  } catch (cause) {
    throw ioError('save', given, cause);
  }
}
