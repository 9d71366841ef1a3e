/** Adds rows to a .npy file. They are written first, and count only once the header says so. */

import {
  describe,
  nativeOrderOf,
  refuseOptions,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import type { TensorLike } from '@strided/memoryview';
import { openDescriptor, syncDescriptor } from '../disk/descriptors.js';
import { inputOfFile } from '../disk/input.js';
import { withLock } from '../disk/lock.js';
import { fs } from '../disk/node.js';
import { inTurn, targetOf } from '../disk/order.js';
import { noting } from '../disk/own-appends.js';
import { ioError, pathOf } from '../disk/paths.js';
import { replaceNow } from '../disk/replace.js';
import { FileSink, type Sink } from '../disk/sink.js';
import { malformed, quoted } from '../errors.js';
import { identify } from '../formats.js';
import { bytesAt, type Input, keeping, type OpenInput } from '../input.js';
import { isFollowed, NPY, type StoredNpy, storedNpy } from '../npy/contents.js';
import { type Patch, patchFor } from '../npy/grow.js';
import { USUAL_NPY_HEADER } from '../npy/read.js';
import { checkNameable, npyHeader } from '../npy/write.js';
import { eachPiece } from '../read/pieces.js';
import { holdingOne } from './arrays.js';
import { ContentWriter, sizeOfContent } from './content.js';
import type { Savable } from './savable.js';

/** One append, to a file that is open and locked. */
interface Append {
  path: string;
  descriptor: number;
  rows: Savable;
  isOvertaken(): boolean;
}

function checkFit(label: string, { info }: StoredNpy, { shape, dtype }: Savable): void {
  const refusal = `cannot append ${dtype} of shape ${describe(shape)} to ${label}, which has ${info.dtype} of shape ${describe(info.shape)}`;
  const row = info.shape.slice(1).join();
  if (info.shape.length !== shape.length || shape.slice(1).join() !== row) {
    const remedy =
      shape.join() === row
        ? 'for one row, pass unsqueezed(0)'
        : 'all axes but the first must agree';
    throw new StridedError('ERR_LAYOUT', `${refusal}; ${remedy}`);
  }
  if (!nativeOrderOf(dtype).equals(nativeOrderOf(info.dtype)))
    throw new StridedError('ERR_DTYPE', `${refusal}; copy({ dtype }) the rows first`);
}

/** Whether `pickle.dump` wrote to the file after its array. Any other bytes there are taken for a killed append's. */
function* endsInPickle(source: Input, { end }: StoredNpy): Steps<boolean> {
  if (source.size - end < 4) return false;
  const [mark, protocol] = yield* bytesAt(source, end, 2, 'its end');
  const [last] = yield* bytesAt(source, source.size - 1, 1, 'its end');
  return mark === 0x80 && protocol >= 2 && protocol <= 5 && last === '.'.charCodeAt(0);
}

/** The file's array, and the bytes of its header. */
function* readArray(file: OpenInput): Steps<[StoredNpy, Uint8Array]> {
  const source = yield* keeping(file, 0, USUAL_NPY_HEADER);
  yield* identify(source, NPY);
  const stored = yield* storedNpy(source);
  if ((yield* isFollowed(source, stored)) || (yield* endsInPickle(source, stored)))
    throw malformed(
      source.label,
      `at byte ${stored.end}`,
      'another array or a pickle follows its array, and new rows would overwrite it; save that to a file of its own',
    );
  return [stored, yield* bytesAt(source, 0, stored.place.position, 'its header')];
}

function* writeAtEnd(
  { descriptor, rows, isOvertaken }: Append,
  end: number,
  patch: Patch,
): Steps<void> {
  const dropExcess = (): void => {
    if (fs().fstatSync(descriptor).size > end) fs().ftruncateSync(descriptor, end);
  };
  // An append that was killed may have left some.
  dropExcess();
  try {
    const sink = new FileSink(descriptor, end);
    yield* new ContentWriter().write({ header: new Uint8Array(0), arrays: [rows] }, sink);
    yield* sink.flush();
    // Or the header could reach the disk before the rows, and a power cut spoil the whole file.
    yield* syncDescriptor(descriptor);
    if (!isOvertaken())
      fs().writeSync(descriptor, patch.bytes, 0, patch.bytes.length, patch.position);
  } catch (error) {
    if (!isOvertaken()) dropExcess();
    throw error;
  }
}

/** For a file in Fortran order, or whose header has no room. Later appends then go in place. */
function rewrite(
  { path, rows, isOvertaken }: Append,
  source: OpenInput,
  stored: StoredNpy,
  count: number,
): Steps<void> {
  const { dtype, shape } = stored.info;
  const old: Savable = { dtype, shape, eachPiece: (use) => eachPiece({ source, stored }, use) };
  const content = {
    header: npyHeader(dtype, false, shape.with(0, count), true),
    arrays: [old, rows],
  };
  const write = (sink: Sink): Steps<void> => new ContentWriter().write(content, sink);
  return replaceNow(path, { leastSize: sizeOfContent(content), write }, isOvertaken);
}

function startFile({ descriptor, rows: { dtype, shape } }: Append): void {
  try {
    fs().writeFileSync(descriptor, npyHeader(dtype, false, shape.with(0, 0), true));
  } catch (error) {
    fs().ftruncateSync(descriptor, 0);
    throw error;
  }
}

/** Gives false if the file is no longer the one at its path. Nothing waits before the rows are written. */
function* appendLocked(append: Append): Steps<boolean> {
  const { path, descriptor, isOvertaken } = append;
  // Windows numbers files with more bits than a number has.
  const { ino, size } = fs().fstatSync(descriptor, { bigint: true });
  if (isOvertaken()) return true;
  if (fs().statSync(path, { bigint: true, throwIfNoEntry: false })?.ino !== ino) return false;
  if (size === 0n) startFile(append);
  const source = runNow(inputOfFile(path));
  try {
    const [stored, header] = runNow(readArray(source));
    checkFit(source.label, stored, append.rows);
    const added = append.rows.shape[0];
    if (added === 0) return true;
    const count = stored.info.shape[0] + added;
    const fitted = { ...append, rows: { ...append.rows, dtype: stored.info.dtype } };
    const patch =
      stored.isFortran && stored.info.shape.length > 1 ? undefined : patchFor(header, count);
    yield* patch
      ? noting(descriptor, writeAtEnd(fitted, stored.end, patch))
      : rewrite(fitted, source, stored, count);
    return true;
  } finally {
    source.close();
  }
}

function* appendNow(path: string, rows: Savable, isOvertaken: () => boolean): Steps<void> {
  const { O_RDWR, O_CREAT } = fs().constants;
  for (let isDone = isOvertaken(); !isDone; ) {
    const descriptor = openDescriptor(path, O_RDWR | O_CREAT);
    try {
      isDone = yield* withLock(
        descriptor,
        path,
        appendLocked({ path, descriptor, rows, isOvertaken }),
      );
    } finally {
      fs().closeSync(descriptor);
    }
  }
}

function* appending(given: string | URL, array: TensorLike, options: unknown): Steps<void> {
  refuseOptions(options);
  yield* holdingOne(array, {}, function* (rows) {
    const path = pathOf(given);
    checkNameable(rows.dtype, 'these rows');
    if (rows.shape.length === 0)
      throw new StridedError(
        'ERR_LAYOUT',
        'cannot append an array with no axes; for one row, pass unsqueezed(0)',
      );
    try {
      const target = targetOf(path);
      if (fs().statSync(target.path, { throwIfNoEntry: false })?.isFile() === false)
        throw new StridedError('ERR_IO', `cannot append to ${quoted(path)}: it is no regular file`);
      yield* inTurn(target, 'appends', (isOvertaken) => appendNow(target.path, rows, isOvertaken));
    } catch (cause) {
      throw ioError('append to', path, cause);
    }
  });
}

/**
 * Adds rows to a .npy file along its first axis, and makes the file if it is missing. An append
 * that fails or is killed leaves the earlier rows readable. Appends land in the order of their
 * calls.
 *
 * @throws `ERR_DTYPE` or `ERR_LAYOUT` for rows that do not match the file's; `ERR_IO` if it cannot
 * be written.
 * @example
 * ```ts
 * for (const batch of [[[1, 2]], [[3, 4]]]) appendNpy('rows.npy', StridedMemoryView.fromArray(batch));
 * console.log(loadNpy('rows.npy').shape); // [ 2, 2 ]
 * ```
 */
export function appendNpy(path: string | URL, rows: TensorLike): void;
export function appendNpy(path: string | URL, rows: TensorLike, options?: unknown): void {
  runNow(appending(path, rows, options));
}

/**
 * {@link appendNpy}, off the event loop. The rows may be closed meanwhile, but not changed.
 *
 * @throws Rejects as {@link appendNpy} throws.
 * @example
 * ```ts
 * await appendNpyAsync('log.npy', Float32Array.of(0.5));
 * console.log(loadNpy('log.npy').toArray()); // [ 0.5 ]
 * ```
 */
export function appendNpyAsync(path: string | URL, rows: TensorLike): Promise<void>;
export function appendNpyAsync(
  path: string | URL,
  rows: TensorLike,
  options?: unknown,
): Promise<void> {
  return runLater(appending(path, rows, options));
}
