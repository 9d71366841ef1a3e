/** The ways to read a file. */

import {
  booleanOption,
  checkedOptions,
  type DTypeLike,
  type DTypeNameOf,
  optionNames,
  runLater,
  runNow,
  type Steps,
  StridedError,
} from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { modelPathOf } from './disk/folder.js';
import { afterSaves } from './disk/order.js';
import { codeOf, isPath, pathOf } from './disk/paths.js';
import { shardedContents } from './disk/shards.js';
import { sourceOfFile } from './disk/source.js';
import { npyContents, storedNpy } from './npy/contents.js';
import { npzContents } from './npz/read.js';
import { safetensorsContents } from './safetensors/read.js';
import { type Format, identify } from './signature.js';
import { type ByteSource, sourceOfBytes, unchanged } from './source.js';
import { loadStored, type Stored } from './stored.js';
import { type Contents, OpenFile } from './tensor-file.js';
import type { LoadOptions, OpenOptions, Source, TensorFile } from './types.js';

const OPEN_OPTIONS = /* @__PURE__ */ optionNames<OpenOptions>({ mmap: true });
const LOAD_OPTIONS = /* @__PURE__ */ optionNames<LoadOptions>({
  mmap: true,
  dtype: true,
  memoryResource: true,
  stream: true,
});

const READERS = { npy: npyContents, npz: npzContents, safetensors: safetensorsContents };

function mmapOf(options: OpenOptions | undefined): boolean {
  return booleanOption('mmap', checkedOptions(options, OPEN_OPTIONS).mmap) ?? false;
}

function sourceOf(given: Source, isMapped: boolean): ByteSource {
  return isPath(given) ? sourceOfFile(pathOf(given), isMapped) : sourceOfBytes(given, isMapped);
}

function read(source: ByteSource, format?: Format): Contents {
  return READERS[identify(source, format)](source);
}

function contentsOf(given: Source, isMapped: boolean, format?: Format): Contents {
  const source = sourceOf(given, isMapped);
  try {
    if (source.watch) runNow(source.watch());
    return unchanged(source, () => read(source, format));
  } catch (error) {
    source.close();
    throw error;
  }
}

/** Whether a safetensors file is there, and whole. */
function isComplete(path: string): boolean {
  try {
    contentsOf(path, false, 'safetensors').close();
    return true;
  } catch (error) {
    if (!(error instanceof StridedError)) throw error;
    if (error.code === 'ERR_FORMAT' || (error.cause && codeOf(error.cause) === 'ENOENT'))
      return false;
    throw error;
  }
}

/** The same as {@link contentsOf}, but a path may also be that of an index, or of a model's folder. */
function modelContents(given: Source, isMapped: boolean, format?: Format): Contents {
  const source = isPath(given) ? modelPathOf(pathOf(given), isComplete) : given;
  if (typeof source !== 'string' || !/\.json$/i.test(source))
    return contentsOf(source, isMapped, format);
  return shardedContents(source, isMapped, (shard) => read(shard, 'safetensors'));
}

function* loading(
  given: Source,
  options: LoadOptions | undefined,
  isAsync: boolean,
): Steps<StridedMemoryView> {
  const { mmap, dtype, memoryResource, stream } = checkedOptions(options, LOAD_OPTIONS);
  const isMapped = mmapOf({ mmap });
  const source = sourceOf(
    isAsync && isPath(given) ? yield* afterSaves(pathOf(given)) : given,
    isMapped,
  );
  try {
    if (isAsync && source.watch) yield* source.watch();
    const find = (): Stored => {
      identify(source, 'npy');
      return storedNpy(source);
    };
    return yield* loadStored(() => unchanged(source, find), { dtype, memoryResource, stream });
  } finally {
    source.close();
  }
}

/**
 * Reads a .npy file, in the order and byte order that it has. Of several arrays that were saved in turn
 * it gives the first, as `np.load` does; {@link openTensors} has them all.
 */
export function loadNpy<const S extends DTypeLike = string>(
  source: Source,
  options?: LoadOptions<S>,
): StridedMemoryView<DTypeNameOf<S>> {
  return runNow(loading(source, options, false)) as never;
}

/** {@link loadNpy}, off the event loop. It waits for the saves to that file that were called before it. */
export function loadNpyAsync<const S extends DTypeLike = string>(
  source: Source,
  options?: LoadOptions<S>,
): Promise<StridedMemoryView<DTypeNameOf<S>>> {
  return runLater(loading(source, options, true)) as never;
}

/** Opens a .npz archive. A member that cannot be read fails alone, when it is asked for. */
export function openNpz(source: Source, options?: OpenOptions): TensorFile {
  return new OpenFile(contentsOf(source, mmapOf(options), 'npz'));
}

/** Opens a safetensors file, a sharded model's index, or the folder that has either. */
export function openSafetensors(source: Source, options?: OpenOptions): TensorFile {
  return new OpenFile(modelContents(source, mmapOf(options), 'safetensors'));
}

/** Opens any of these formats, which it tells by the first bytes. A .npy file's arrays are `arr_0`, `arr_1` and so on. */
export function openTensors(source: Source, options?: OpenOptions): TensorFile {
  return new OpenFile(modelContents(source, mmapOf(options)));
}
