/** The ways to write one file. Each takes any layout and memory space, and refuses before it writes. */

import {
  booleanOption,
  checkedOptions,
  optionNames,
  runLater,
  runNow,
  type Steps,
} from '@strided/layout/internal';
import type { TensorLike } from '@strided/memoryview';
import { pathOf } from '../disk/paths.js';
import { replaceFile } from '../disk/replace.js';
import { npyContent } from '../npy/write.js';
import { npzMembers, writeNpz } from '../npz/write.js';
import { checkedProgress } from '../progress.js';
import { checkedMetadata, safetensorsContent } from '../safetensors/write.js';
import type {
  NamedArrays,
  NpzOptions,
  OnProgress,
  SafetensorsOptions,
  SaveOptions,
  TensorFile,
} from '../types.js';
import { holding, holdingOne, metadataOf } from './arrays.js';
import { type Content, ContentWriter, encodeContent, sizeOfContent } from './content.js';

const SAVE_OPTIONS = /* @__PURE__ */ optionNames<SaveOptions>({
  dtype: true,
  names: true,
  onProgress: true,
});
const SAFETENSORS_OPTIONS = /* @__PURE__ */ optionNames<SafetensorsOptions>({
  dtype: true,
  names: true,
  onProgress: true,
  metadata: true,
});
const NPZ_OPTIONS = /* @__PURE__ */ optionNames<NpzOptions>({
  dtype: true,
  names: true,
  onProgress: true,
  compress: true,
});

type Path = string | URL;
type Use<T> = (content: Content, onProgress: OnProgress | undefined) => Steps<T>;

function* asNpy<T>(
  array: TensorLike | TensorFile,
  given: SaveOptions | undefined,
  use: Use<T>,
): Steps<T> {
  // `arrays.map(encodeNpy)` passes an index.
  const options = checkedOptions(typeof given === 'number' ? undefined : given, SAVE_OPTIONS);
  const onProgress = checkedProgress(options.onProgress);
  return yield* holdingOne(array, options, (one) => use(npyContent(one, 'this array'), onProgress));
}

function* asSafetensors<T>(
  arrays: NamedArrays,
  given: SafetensorsOptions | undefined,
  use: Use<T>,
): Steps<T> {
  const options = checkedOptions(given, SAFETENSORS_OPTIONS);
  const onProgress = checkedProgress(options.onProgress);
  const metadata = checkedMetadata(options.metadata) ?? metadataOf(arrays);
  return yield* holding(arrays, options, (held) =>
    use(safetensorsContent(held, metadata), onProgress),
  );
}

function toFile(path: Path): Use<void> {
  return (content, onProgress) =>
    replaceFile(pathOf(path), {
      leastSize: sizeOfContent(content),
      write: (sink) => new ContentWriter([content], onProgress).write(content, sink),
    });
}

// biome-ignore lint/correctness/useYield: nothing waits.
function* toBytes(content: Content, onProgress?: OnProgress): Steps<Uint8Array<ArrayBuffer>> {
  return encodeContent(content, onProgress);
}

function* savingNpz(path: Path, arrays: NamedArrays, given: NpzOptions | undefined): Steps<void> {
  const options = checkedOptions(given, NPZ_OPTIONS);
  const onProgress = checkedProgress(options.onProgress);
  const compress = booleanOption('compress', options.compress) ?? false;
  yield* holding(arrays, options, (held) => {
    const members = npzMembers(held);
    const contents = [...members.values()];
    return replaceFile(pathOf(path), {
      leastSize: compress ? 0 : contents.reduce((sum, each) => sum + sizeOfContent(each), 0),
      write: (sink) => writeNpz(members, compress, new ContentWriter(contents, onProgress), sink),
    });
  });
}

/**
 * Saves an array, or the only tensor of an open file, as a .npy file. A save that fails or is killed leaves
 * the old file whole. Of several saves to one file, the one that was called last counts.
 */
export function saveNpy(
  path: string | URL,
  array: TensorLike | TensorFile,
  options?: SaveOptions,
): void {
  runNow(asNpy(array, options, toFile(path)));
}

/** {@link saveNpy}, off the event loop. The array may be closed meanwhile, but not changed. */
export function saveNpyAsync(
  path: string | URL,
  array: TensorLike | TensorFile,
  options?: SaveOptions,
): Promise<void> {
  return runLater(asNpy(array, options, toFile(path)));
}

/** The bytes of a .npy file. */
export function encodeNpy(array: TensorLike | TensorFile): Uint8Array<ArrayBuffer>;
export function encodeNpy(
  array: TensorLike | TensorFile,
  options: SaveOptions,
): Uint8Array<ArrayBuffer>;
export function encodeNpy(
  array: TensorLike | TensorFile,
  options?: SaveOptions,
): Uint8Array<ArrayBuffer> {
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
