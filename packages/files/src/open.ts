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
} from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { isPath, pathOf } from './disk/paths.js';
import { modelPathOf, shardedContents } from './disk/shards.js';
import { sourceOfFile } from './disk/source.js';
import { storedNpy } from './npy/read.js';
import { npzContents } from './npz/read.js';
import { safetensorsContents } from './safetensors/read.js';
import { type Format, identify } from './signature.js';
import { type ByteSource, sourceOfBytes } from './source.js';
import { loadStored } from './stored.js';
import { type Contents, OpenFile } from './tensor-file.js';
import type { LoadOptions, OpenOptions, Source, TensorFile } from './types.js';

const OPEN_OPTIONS = /* @__PURE__ */ optionNames<OpenOptions>({ mmap: true });
const LOAD_OPTIONS = /* @__PURE__ */ optionNames<LoadOptions>({
  mmap: true,
  dtype: true,
  memoryResource: true,
  stream: true,
});

/** What NumPy calls an array that was given no name. */
const UNNAMED = 'arr_0';

function npyContents(source: ByteSource): Contents {
  const stored = storedNpy(source);
  return {
    label: source.label,
    tensors: new Map([[UNNAMED, () => stored]]),
    metadata: {},
    close: () => source.close(),
  };
}

const READERS = { npy: npyContents, npz: npzContents, safetensors: safetensorsContents };

function contentsOf(given: Source, options: OpenOptions | undefined, format?: Format): Contents {
  const isMapped = booleanOption('mmap', checkedOptions(options, OPEN_OPTIONS).mmap) ?? false;
  const source = isPath(given)
    ? sourceOfFile(pathOf(given), isMapped)
    : sourceOfBytes(given, isMapped);
  try {
    return READERS[identify(source, format)](source);
  } catch (error) {
    source.close();
    throw error;
  }
}

/** The same, but a path may also be that of an index, or of a model's folder. */
function modelContents(given: Source, options: OpenOptions | undefined, format?: Format): Contents {
  const mmap = booleanOption('mmap', checkedOptions(options, OPEN_OPTIONS).mmap);
  const source = isPath(given) ? modelPathOf(pathOf(given)) : given;
  if (typeof source !== 'string' || !/\.json$/i.test(source))
    return contentsOf(source, { mmap }, format);
  return shardedContents(source, (shard) => contentsOf(shard, { mmap }, 'safetensors'));
}

function* loading(source: Source, options: LoadOptions | undefined): Steps<StridedMemoryView> {
  const { mmap, ...getting } = checkedOptions(options, LOAD_OPTIONS);
  const { tensors, close } = contentsOf(source, { mmap }, 'npy');
  try {
    return yield* loadStored([...tensors.values()][0], getting);
  } finally {
    close();
  }
}

/** Reads a .npy file, in the order and byte order that it has. */
export function loadNpy<const S extends DTypeLike = string>(
  source: Source,
  options?: LoadOptions<S>,
): StridedMemoryView<DTypeNameOf<S>> {
  return runNow(loading(source, options)) as never;
}

/** {@link loadNpy}, off the event loop. */
export function loadNpyAsync<const S extends DTypeLike = string>(
  source: Source,
  options?: LoadOptions<S>,
): Promise<StridedMemoryView<DTypeNameOf<S>>> {
  return runLater(loading(source, options)) as never;
}

/** Opens a .npz archive. A member that cannot be read fails alone, when it is asked for. */
export function openNpz(source: Source, options?: OpenOptions): TensorFile {
  return new OpenFile(contentsOf(source, options, 'npz'));
}

/** Opens a safetensors file, a sharded model's index, or the folder that has either. */
export function openSafetensors(source: Source, options?: OpenOptions): TensorFile {
  return new OpenFile(modelContents(source, options, 'safetensors'));
}

/** Opens any of these formats, which it tells by the first bytes. A .npy file has one tensor, `arr_0`. */
export function openTensors(source: Source, options?: OpenOptions): TensorFile {
  return new OpenFile(modelContents(source, options));
}
