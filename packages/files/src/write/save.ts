/** The ways to write one file. Each takes any layout and memory space, and refuses before it writes. */

import type { DTypeLike } from '@strided/layout';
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
 * Saves an array, or the only tensor of an open file, as a .npy file. A save that fails or is
 * killed leaves the old file whole. Of several saves to one file, the one that was called last
 * counts.
 *
 * @throws `ERR_DTYPE` for a dtype that .npy lacks, such as `bfloat16`; `ERR_IO` if the file cannot
 * be written.
 * @example
 * ```ts
 * saveNpy('scores.npy', Float32Array.of(1, 2));
 * console.log(loadNpy('scores.npy').toArray()); // [ 1, 2 ]
 * ```
 */
export function saveNpy<const S extends DTypeLike = DTypeLike>(
  path: string | URL,
  array: TensorLike | TensorFile,
  options?: SaveOptions<S>,
): void {
  runNow(asNpy(array, options, toFile(path)));
}

/**
 * {@link saveNpy}, off the event loop. The array may be closed meanwhile, but not changed.
 *
 * @throws Rejects as {@link saveNpy} throws.
 * @example
 * ```ts
 * await saveNpyAsync('scores.npy', Float32Array.of(1, 2));
 * console.log(loadNpy('scores.npy').toArray()); // [ 1, 2 ]
 * ```
 */
export function saveNpyAsync<const S extends DTypeLike = DTypeLike>(
  path: string | URL,
  array: TensorLike | TensorFile,
  options?: SaveOptions<S>,
): Promise<void> {
  return runLater(asNpy(array, options, toFile(path)));
}

/**
 * The bytes of a .npy file that holds the array, as for the body of a request.
 *
 * @throws `ERR_DTYPE` for a dtype that .npy lacks, such as `bfloat16`.
 * @example
 * ```ts
 * console.log(loadNpy(encodeNpy(Int16Array.of(1, 2))).toArray()); // [ 1, 2 ]
 * ```
 */
export function encodeNpy(array: TensorLike | TensorFile): Uint8Array<ArrayBuffer>;
export function encodeNpy<const S extends DTypeLike = DTypeLike>(
  array: TensorLike | TensorFile,
  options: SaveOptions<S>,
): Uint8Array<ArrayBuffer>;
export function encodeNpy<const S extends DTypeLike = DTypeLike>(
  array: TensorLike | TensorFile,
  options?: SaveOptions<S>,
): Uint8Array<ArrayBuffer> {
  return runNow(asNpy(array, options, toBytes));
}

/**
 * Saves arrays by name, as a .npz archive. A save that fails or is killed leaves the old file
 * whole.
 *
 * @throws `ERR_DTYPE` for a dtype that .npy lacks; `ERR_IO` if the file cannot be written.
 * @example
 * ```ts
 * saveNpz('data.npz', { x: Int8Array.of(1), y: Int8Array.of(2) }, { compress: true });
 * console.log(openNpz('data.npz').names); // [ 'x', 'y' ]
 * ```
 */
export function saveNpz<const S extends DTypeLike = DTypeLike>(
  path: string | URL,
  arrays: NamedArrays,
  options?: NpzOptions<S>,
): void {
  runNow(savingNpz(path, arrays, options));
}

/**
 * {@link saveNpz}, in pieces that leave the event loop free.
 *
 * @throws Rejects as {@link saveNpz} throws.
 * @example
 * ```ts
 * await saveNpzAsync('data.npz', { x: Int8Array.of(1) });
 * console.log(openNpz('data.npz').names); // [ 'x' ]
 * ```
 */
export function saveNpzAsync<const S extends DTypeLike = DTypeLike>(
  path: string | URL,
  arrays: NamedArrays,
  options?: NpzOptions<S>,
): Promise<void> {
  return runLater(savingNpz(path, arrays, options));
}

/**
 * Saves arrays by name, as a safetensors file. A save that fails or is killed leaves the old file
 * whole.
 *
 * @throws `ERR_DTYPE` for a dtype that safetensors lacks; `ERR_IO` if the file cannot be written.
 * @example
 * ```ts
 * saveSafetensors('model.safetensors', { bias: new Float32Array(2) }, { metadata: { step: '9' } });
 * console.log(openTensors('model.safetensors').metadata.step); // 9
 * ```
 */
export function saveSafetensors<const S extends DTypeLike = DTypeLike>(
  path: string | URL,
  arrays: NamedArrays,
  options?: SafetensorsOptions<S>,
): void {
  runNow(asSafetensors(arrays, options, toFile(path)));
}

/**
 * {@link saveSafetensors}, off the event loop.
 *
 * @throws Rejects as {@link saveSafetensors} throws.
 * @example
 * ```ts
 * await saveSafetensorsAsync('model.safetensors', { bias: new Float32Array(2) });
 * console.log(openTensors('model.safetensors').names); // [ 'bias' ]
 * ```
 */
export function saveSafetensorsAsync<const S extends DTypeLike = DTypeLike>(
  path: string | URL,
  arrays: NamedArrays,
  options?: SafetensorsOptions<S>,
): Promise<void> {
  return runLater(asSafetensors(arrays, options, toFile(path)));
}

/**
 * The bytes of a safetensors file that holds the arrays, as for the body of a request.
 *
 * @throws `ERR_DTYPE` for a dtype that safetensors lacks, such as text.
 * @example
 * ```ts
 * console.log(openTensors(encodeSafetensors({ ids: Int16Array.of(1, 2) })).names); // [ 'ids' ]
 * ```
 */
export function encodeSafetensors<const S extends DTypeLike = DTypeLike>(
  arrays: NamedArrays,
  options?: SafetensorsOptions<S>,
): Uint8Array<ArrayBuffer> {
  return runNow(asSafetensors(arrays, options, toBytes));
}
