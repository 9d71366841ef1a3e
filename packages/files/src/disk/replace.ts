/** Writes a file so that it is either whole and new, or as it was. */

import type { Stats } from 'node:fs';
import { backend } from '@strided/buffer/internal/backend';
import type { Steps } from '@strided/layout/internal';
import { closeDescriptor, openDescriptor, openDevice, syncDescriptor } from './descriptors.js';
import { withDrafts } from './drafts.js';
import { refuseIfMapped } from './mappings.js';
import { fs, paths } from './node.js';
import { inTurn, targetOf } from './order.js';
import { codeOf, ioError, isWindows } from './paths.js';
import { renameOver, untilUnlocked } from './rename.js';
import { FileSink, type Sink } from './sink.js';

/** From this size, finding room for a file and freeing it take time. */
const LARGE_FILE = 2 ** 24;

/** What a save writes. */
export interface Writing {
  leastSize: number;
  write(sink: Sink): Steps<void>;
}

function factsOf(path: string): Stats | undefined {
  return fs().statSync(path, { throwIfNoEntry: false });
}

/** A rename would replace even such a file. */
function refuseIfReadOnly(path: string): void {
  try {
    fs().accessSync(path, fs().constants.W_OK);
  } catch (error) {
    // Another process's save has just removed it.
    if (codeOf(error) !== 'ENOENT') throw error;
  }
}

function inherit(descriptor: number, { mode, uid, gid }: Stats): void {
  try {
    fs().fchmodSync(descriptor, mode & 0o777);
    fs().fchownSync(descriptor, uid, gid);
  } catch {
    // Only root may give a file away, and some file systems have neither.
  }
}

function* writeInPlace(path: string, { write }: Writing): Steps<void> {
  const descriptor = yield* openDevice(path);
  try {
    const sink = new FileSink(descriptor, null);
    yield* write(sink);
    yield* sink.flush();
  } finally {
    yield* closeDescriptor(descriptor);
  }
}

/** Writes the draft of the file at `path`. It is synced if it then `replaces` anything. */
export function* writeDraft(
  draft: string,
  path: string,
  { leastSize, write }: Writing,
  replaces: () => boolean,
): Steps<void> {
  const old = factsOf(path);
  if (old !== undefined) {
    refuseIfReadOnly(path);
    // These are checked again at the end. A refusal now spares the writing.
    refuseIfMapped(path);
    yield* untilUnlocked([path]);
  }
  // Not off the event loop, where an exit could not see that it is being made.
  const descriptor = openDescriptor(draft, 'wx', old === undefined ? 0o666 : old.mode & 0o777);
  try {
    if (old !== undefined) inherit(descriptor, old);
    if (leastSize >= LARGE_FILE && backend().isNative)
      backend().files.reserve(descriptor, leastSize);
    const sink = new FileSink(descriptor, 0);
    yield* write(sink);
    yield* sink.flush();
    // Or the rename could reach the disk before the data, and a power cut lose both versions.
    if (replaces()) yield* syncDescriptor(descriptor);
  } finally {
    yield* closeDescriptor(descriptor);
  }
}

/** Keeps a large file open, so that closing it frees its blocks, and not the rename. Windows forbids that. */
export function holdIfLarge(path: string, { size }: Stats): number | undefined {
  if (size < LARGE_FILE || isWindows()) return undefined;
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
    renameOver(draft, path);
  } finally {
    if (held !== undefined) yield* closeDescriptor(held);
  }
}

/** Writes a draft beside the file, and renames it over that, unless a later save has come first. */
export function replaceNow(
  path: string,
  writing: Writing,
  isOvertaken: () => boolean,
): Steps<void> {
  return withDrafts(paths().dirname(path), function* (newDraft) {
    const draft = newDraft();
    yield* writeDraft(draft, path, writing, () => fs().existsSync(path));
    yield* untilUnlocked([draft, path]);
    if (!isOvertaken()) yield* putInPlace(draft, path);
  });
}

/** Replaces a file in its turn. A device or a pipe is written in place. */
export function* replaceFile(given: string, writing: Writing): Steps<void> {
  try {
    const target = targetOf(given);
    const { path } = target;
    yield* inTurn(target, 'replaces', function* (isOvertaken) {
      if (factsOf(path)?.isFile() === false) yield* writeInPlace(path, writing);
      else if (!isOvertaken()) yield* replaceNow(path, writing, isOvertaken);
    });
  } catch (cause) {
    throw ioError('save', given, cause);
  }
}
