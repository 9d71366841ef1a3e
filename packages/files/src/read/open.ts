/** The ways to read a file. */

import {
  booleanOption,
  checkedOptions,
  checkedSignal,
  type DTypeLike,
  type DTypeNameOf,
  optionNames,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { afterSaves } from '../disk/order.js';
import { isPath, pathOf } from '../disk/paths.js';
import type { Format } from '../format.js';
import { FIRST_OF_NPY } from '../npy/contents.js';
import { NPZ } from '../npz/read.js';
import { isReadInParts } from '../remote/byte-source.js';
import { clientOf, httpUrlOf } from '../remote/client.js';
import { SAFETENSORS } from '../safetensors/read.js';
import type {
  AsyncLoadOptions,
  AsyncOpenOptions,
  AsyncSource,
  LoadOptions,
  OpenOptions,
  Source,
  TensorFile,
} from '../types.js';
import { loadNamed } from './load.js';
import { openLocal } from './local.js';
import type { Model } from './model.js';
import { openInParts, openUrl } from './remote.js';
import { type Request, requestOf } from './request.js';
import { OpenFile } from './tensor-file.js';

const OPEN_OPTIONS = /* @__PURE__ */ optionNames<OpenOptions>({ mmap: true });
const ASYNC_OPEN_OPTIONS = /* @__PURE__ */ optionNames<AsyncOpenOptions>({
  mmap: true,
  signal: true,
  fetch: true,
  headers: true,
  stallMs: true,
});
const LOAD_OPTIONS = /* @__PURE__ */ optionNames<LoadOptions>({
  mmap: true,
  dtype: true,
  rows: true,
  memoryResource: true,
  stream: true,
});
const ASYNC_LOAD_OPTIONS = /* @__PURE__ */ optionNames<AsyncLoadOptions>({
  mmap: true,
  dtype: true,
  rows: true,
  memoryResource: true,
  stream: true,
  signal: true,
  onProgress: true,
  fetch: true,
  headers: true,
  stallMs: true,
});

function open(source: Source, options: OpenOptions | undefined, wanted?: Format): TensorFile {
  const isMapped = booleanOption('mmap', checkedOptions(options, OPEN_OPTIONS).mmap) ?? false;
  return new OpenFile(runNow(openLocal(source, { wanted, isMapped, isWatched: true })));
}

function* opening(given: AsyncSource, options: AsyncOpenOptions, wanted?: Format): Steps<Model> {
  const [signal, client] = [checkedSignal(options.signal), clientOf(options)];
  const isMapped = booleanOption('mmap', options.mmap) ?? false;
  const url = httpUrlOf(given);
  signal?.throwIfAborted();
  if (isMapped && (url !== undefined || isReadInParts(given)))
    throw new StridedError('ERR_ARGUMENT', 'only a file on disk can be mapped; leave out mmap');
  if (url !== undefined) return yield* openUrl(url, client, wanted, signal);
  if (isReadInParts(given)) return yield* openInParts(given, wanted, signal);
  const source = isPath(given) ? yield* afterSaves(pathOf(given)) : given;
  const model = yield* openLocal(source, { wanted, isMapped, isWatched: true });
  if (signal?.aborted) model.close();
  signal?.throwIfAborted();
  return model;
}

function* loadingFirst(request: Request, opened: Steps<Model>): Steps<StridedMemoryView> {
  const model = yield* opened;
  try {
    return yield* loadNamed(model.find('arr_0'), request);
  } finally {
    model.close();
  }
}

/**
 * Reads a .npy file, in the order and byte order that it has. Of several arrays that were saved in
 * turn it gives the first, as `np.load` does; {@link openTensors} has them all.
 *
 * @throws `ERR_IO` if the file cannot be read; `ERR_FORMAT` if it is malformed; `ERR_DTYPE` if it
 * holds Python objects.
 * @example
 * ```ts
 * saveNpy('scores.npy', Float32Array.of(1, 2, 3));
 * console.log(loadNpy('scores.npy', { rows: [1, 3] }).toArray()); // [ 2, 3 ]
 * ```
 */
export function loadNpy<const S extends DTypeLike = string>(
  source: Source,
  options?: LoadOptions<S>,
): StridedMemoryView<DTypeNameOf<S>> {
  const given = checkedOptions(options as LoadOptions, LOAD_OPTIONS);
  const isMapped = booleanOption('mmap', given.mmap) ?? false;
  const opened = openLocal(source, { wanted: FIRST_OF_NPY, isMapped, isWatched: false });
  return runNow(loadingFirst(requestOf(given), opened)) as never;
}

/**
 * {@link loadNpy}, off the event loop, and also from a server or a blob. It waits for the saves and
 * appends to that file that were called before it.
 *
 * @throws Rejects as {@link loadNpy} throws, and with the signal's reason on an abort.
 * @example
 * ```ts
 * const blob = new Blob([encodeNpy(Int16Array.of(5, 6))]);
 * console.log((await loadNpyAsync(blob)).toArray()); // [ 5, 6 ]
 * ```
 */
export async function loadNpyAsync<const S extends DTypeLike = string>(
  source: AsyncSource,
  options?: AsyncLoadOptions<S>,
): Promise<StridedMemoryView<DTypeNameOf<S>>> {
  const given = checkedOptions(options as AsyncLoadOptions, ASYNC_LOAD_OPTIONS);
  return runLater(loadingFirst(requestOf(given), opening(source, given, FIRST_OF_NPY))) as never;
}

/**
 * Opens a .npz archive. A member that cannot be read fails alone, when it is asked for.
 *
 * @throws `ERR_IO` if the file cannot be read; `ERR_FORMAT` if it is no .npz archive.
 * @example
 * ```ts
 * saveNpz('data.npz', { x: Int8Array.of(1, 2) });
 * console.log(openNpz('data.npz').get('x').toArray()); // [ 1, 2 ]
 * ```
 */
export function openNpz(source: Source, options?: OpenOptions): TensorFile {
  return open(source, options, NPZ);
}

/**
 * Opens a safetensors file, a sharded model's index, or the folder that has either.
 *
 * @throws `ERR_IO` if the file cannot be read; `ERR_FORMAT` if it is malformed, or of another
 * format.
 * @example
 * ```ts
 * saveSafetensors('model.safetensors', { bias: Float32Array.of(1, 2) });
 * console.log(openSafetensors('model.safetensors').names); // [ 'bias' ]
 * ```
 */
export function openSafetensors(source: Source, options?: OpenOptions): TensorFile {
  return open(source, options, SAFETENSORS);
}

/**
 * Opens a .npy, .npz, safetensors or GGUF file or a PyTorch checkpoint, which it tells by the first
 * bytes, or a model's index or folder. A .npy file's arrays are `arr_0`, `arr_1` and so on.
 *
 * @throws `ERR_IO` if the file cannot be read; `ERR_FORMAT`, with the cause, if it is malformed or
 * of no such format.
 * @example
 * ```ts
 * saveSafetensors('model.safetensors', { bias: Float32Array.of(1, 2) });
 * console.log(openTensors('model.safetensors').get('bias').toArray()); // [ 1, 2 ]
 * ```
 */
export function openTensors(source: Source, options?: OpenOptions): TensorFile {
  return open(source, options);
}

/**
 * {@link openTensors}, off the event loop, and also from a server's `URL` or a `Blob`. It reads
 * only the headers.
 *
 * @throws Rejects as {@link openTensors} throws; a request that fails is `ERR_IO`.
 * @example
 * ```ts
 * const blob = new Blob([encodeSafetensors({ bias: Float32Array.of(1, 2) })]);
 * console.log((await openTensorsAsync(blob)).names); // [ 'bias' ]
 * ```
 */
export async function openTensorsAsync(
  source: AsyncSource,
  options?: AsyncOpenOptions,
): Promise<TensorFile> {
  return new OpenFile(await runLater(opening(source, checkedOptions(options, ASYNC_OPEN_OPTIONS))));
}
