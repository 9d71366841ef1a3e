/** The ways to write a file. Each takes any layout and memory space, and refuses before it writes. */

import {
  booleanOption,
  checkedOptions,
  describe,
  optionNames,
  refuseOptions,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import { type Content, ContentWriter, encodeContent, sizeOfContent } from './content.js';
import { pathOf } from './disk/paths.js';
import { replaceFile } from './disk/replace.js';
import { quoted } from './errors.js';
import { MOST_TENSORS } from './limits.js';
import { npyContent } from './npy/write.js';
import { npzMembers, writeNpz } from './npz/write.js';
import { safetensorsContent } from './safetensors/write.js';
import type { NamedArrays, NpzOptions, SafetensorsOptions } from './types.js';

const SAFETENSORS_OPTIONS = /* @__PURE__ */ optionNames<SafetensorsOptions>({ metadata: true });
const NPZ_OPTIONS = /* @__PURE__ */ optionNames<NpzOptions>({ compress: true });

type Path = string | URL;

function entriesOf(arrays: NamedArrays): [unknown, TensorLike][] {
  const kind = Object.prototype.toString.call(arrays);
  if (kind === '[object Map]') return [...(arrays as Map<string, TensorLike>)];
  // Not a view, say, which has no entries and would make an empty file.
  const isPlain =
    kind === '[object Object]' &&
    Object.getPrototypeOf(Object.getPrototypeOf(arrays) ?? Object.prototype) === null;
  if (isPlain) return Object.entries(arrays);
  throw new StridedError(
    'ERR_ARGUMENT',
    `expected arrays by name, in an object or a Map, got ${describe(arrays)}`,
  );
}

/** Holds the arrays for as long as `use` runs, so that the caller may close its own. */
function* holding<T>(
  arrays: NamedArrays,
  use: (views: Map<string, StridedMemoryView>) => Steps<T>,
): Steps<T> {
  const entries = entriesOf(arrays);
  if (entries.length > MOST_TENSORS)
    throw new StridedError(
      'ERR_ARGUMENT',
      `${entries.length} arrays are past the limit of ${MOST_TENSORS} in a file`,
    );
  const views = new Map<string, StridedMemoryView>();
  try {
    for (const [name, array] of entries) {
      if (typeof name !== 'string' || !name.isWellFormed()) {
        throw new StridedError(
          'ERR_ARGUMENT',
          `a name must be a well-formed string, got ${describe(name)}`,
        );
      }
      views.set(name, viewOf(name, array));
    }
    return yield* use(views);
  } finally {
    for (const view of views.values()) view.close();
  }
}

function viewOf(name: string, array: TensorLike): StridedMemoryView {
  try {
    return StridedMemoryView.from(array);
  } catch (cause) {
    if (!(cause instanceof StridedError) || name === '') throw cause;
    throw new StridedError(cause.code, `array ${quoted(name)}: ${cause.message}`, { cause });
  }
}

type Use<T> = (content: Content) => Steps<T>;

function* asNpy<T>(array: TensorLike, options: unknown, use: Use<T>): Steps<T> {
  refuseOptions(options);
  return yield* holding({ '': array }, (views) =>
    use(npyContent(views.get('') as StridedMemoryView, 'this array')),
  );
}

function asSafetensors<T>(
  arrays: NamedArrays,
  options: SafetensorsOptions | undefined,
  use: Use<T>,
): Steps<T> {
  return holding(arrays, (views) =>
    use(safetensorsContent(views, checkedOptions(options, SAFETENSORS_OPTIONS).metadata)),
  );
}

function toFile(path: Path): Use<void> {
  return (content) =>
    replaceFile(pathOf(path), sizeOfContent(content), (sink) =>
      new ContentWriter().write(content, sink),
    );
}

// biome-ignore lint/correctness/useYield: nothing waits.
function* toBytes(content: Content): Steps<Uint8Array<ArrayBuffer>> {
  return encodeContent(content);
}

function savingNpz(path: Path, arrays: NamedArrays, options: NpzOptions | undefined): Steps<void> {
  return holding(arrays, (views) => {
    const compress =
      booleanOption('compress', checkedOptions(options, NPZ_OPTIONS).compress) ?? false;
    const members = npzMembers(views);
    const leastSize = compress
      ? 0
      : [...members.values()].reduce((sum, each) => sum + sizeOfContent(each), 0);
    return replaceFile(pathOf(path), leastSize, (sink) => writeNpz(members, compress, sink));
  });
}

/**
 * Saves an array as a .npy file. A save that fails or is killed leaves the old file whole. Of several
 * saves to one file, the one that was called last counts.
 */
export function saveNpy(path: string | URL, array: TensorLike): void;
export function saveNpy(path: Path, array: TensorLike, options?: unknown): void {
  runNow(asNpy(array, options, toFile(path)));
}

/** {@link saveNpy}, off the event loop. The array may be closed meanwhile, but not changed. */
export function saveNpyAsync(path: string | URL, array: TensorLike): Promise<void>;
export function saveNpyAsync(path: Path, array: TensorLike, options?: unknown): Promise<void> {
  return runLater(asNpy(array, options, toFile(path)));
}

/** The bytes of a .npy file. */
export function encodeNpy(array: TensorLike): Uint8Array<ArrayBuffer>;
export function encodeNpy(array: TensorLike, options?: unknown): Uint8Array<ArrayBuffer> {
  return runNow(asNpy(array, options, toBytes));
}

/** Saves arrays as a .npz archive, under the terms of {@link saveNpy}. */
export function saveNpz(path: string | URL, arrays: NamedArrays, options?: NpzOptions): void {
  runNow(savingNpz(path, arrays, options));
}

/** {@link saveNpz}, in pieces that leave the event loop free. */
export function saveNpzAsync(
  path: string | URL,
  arrays: NamedArrays,
  options?: NpzOptions,
): Promise<void> {
  return runLater(savingNpz(path, arrays, options));
}

/** Saves arrays as a safetensors file, under the terms of {@link saveNpy}. */
export function saveSafetensors(
  path: string | URL,
  arrays: NamedArrays,
  options?: SafetensorsOptions,
): void {
  runNow(asSafetensors(arrays, options, toFile(path)));
}

/** {@link saveSafetensors}, off the event loop. */
export function saveSafetensorsAsync(
  path: string | URL,
  arrays: NamedArrays,
  options?: SafetensorsOptions,
): Promise<void> {
  return runLater(asSafetensors(arrays, options, toFile(path)));
}

/** The bytes of a safetensors file. */
export function encodeSafetensors(
  arrays: NamedArrays,
  options?: SafetensorsOptions,
): Uint8Array<ArrayBuffer> {
  return runNow(asSafetensors(arrays, options, toBytes));
}
