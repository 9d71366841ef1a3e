/** Writes a file so that it is either whole and new, or as it was. */

import type { Stats } from 'node:fs';
import { backend } from '@strided/buffer/internal/backend';
import { type Steps, step } from '@strided/layout/internal';
import type { Sink } from '../content.js';
import { fs, paths } from './node.js';
import { ioError, promised } from './paths.js';
import { FileSink } from './sink.js';

const WORTH_RESERVING = 2 ** 24;

/** Follows links to the end, even to a file that is not there yet, so that a link stays one. */
function targetOf(path: string): [path: string, old: Stats | undefined] {
  const old = fs().statSync(path, { throwIfNoEntry: false });
  if (old !== undefined) return [old.isFile() ? fs().realpathSync.native(path) : path, old];
  if (fs().lstatSync(path, { throwIfNoEntry: false }) === undefined) return [path, undefined];
  return targetOf(
    paths().resolve(fs().realpathSync.native(paths().dirname(path)), fs().readlinkSync(path)),
  );
}

function* writeFile(
  path: string,
  flags: string,
  old: Stats | undefined,
  leastSize: number,
  write: (sink: Sink) => Steps<void>,
): Steps<void> {
  const mode = old === undefined ? 0o666 : old.mode & 0o777;
  const descriptor = yield* step(
    () => fs().openSync(path, flags, mode),
    () => promised<number>((done) => fs().open(path, flags, mode, done)),
  );
  try {
    if (old?.isFile()) inherit(descriptor, old);
    const isRegular = old?.isFile() ?? true;
    if (isRegular && leastSize >= WORTH_RESERVING && backend().isNative)
      backend().files.reserve(descriptor, leastSize);
    const sink = new FileSink(descriptor, isRegular);
    yield* write(sink);
    yield* sink.flush();
  } finally {
    yield* step(
      () => fs().closeSync(descriptor),
      () => promised((done) => fs().close(descriptor, done)),
    );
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

/** Writes a draft beside the file, and renames it over that. A device or a pipe is written in place. */
export function* replaceFile(
  path: string,
  leastSize: number,
  write: (sink: Sink) => Steps<void>,
): Steps<void> {
  let draft: string | undefined;
  try {
    const [found, old] = targetOf(path);
    const target = paths().isAbsolute(found) ? found : `${paths().resolve()}${paths().sep}${found}`;
    if (old !== undefined && !old.isFile())
      return yield* writeFile(target, 'w', old, leastSize, write);
    // A rename would replace even a file that is read-only.
    if (old !== undefined) fs().accessSync(target, fs().constants.W_OK);
    const from = `${paths().dirname(target)}${paths().sep}.strided-${crypto.randomUUID()}.tmp`;
    draft = from;
    yield* writeFile(from, 'wx', old, leastSize, write);
    yield* step(
      () => fs().renameSync(from, target),
      () => fs().promises.rename(from, target),
    );
  } catch (cause) {
    if (draft !== undefined && fs().existsSync(draft)) fs().unlinkSync(draft);
    throw ioError('save', path, cause);
  }
}
