/** Takes what a program passes to a save: arrays by name, or an open file. */

import {
  type DType,
  describe,
  dtype as dtypeOf,
  isObject,
  runNow,
  type Steps,
  StridedError,
  step,
} from '@strided/layout/internal';
import { StridedMemoryView, type TensorLike } from '@strided/memoryview';
import { quoted } from '../errors.js';
import { MOST_TENSORS } from '../limits.js';
import type { Found } from '../read/model.js';
import { eachPiece } from '../read/pieces.js';
import { OpenFile } from '../read/tensor-file.js';
import type { NamedArrays, SaveOptions, TensorFile, TensorInfo } from '../types.js';
import { type Savable, savableOf } from './savable.js';

type Use<T> = (arrays: Map<string, Savable>) => Steps<T>;

/** Whether it is an open file, of any installed copy. */
function isTensorFile(arrays: unknown): arrays is TensorFile {
  // A Python array's proxy is a function, and is not asked.
  return typeof arrays === 'object' && isObject(arrays) && typeof arrays.getAsync === 'function';
}

function floatOf(given: SaveOptions['dtype']): DType | undefined {
  const dtype = given === undefined ? undefined : dtypeOf(given);
  if (dtype === undefined || isFloat(dtype)) return dtype;
  throw new StridedError(
    'ERR_DTYPE',
    `a save casts only to a floating-point dtype, got ${dtype}; copy({ dtype }) the arrays first`,
  );
}

function isFloat({ kind, lanes }: DType): boolean {
  return kind === 'float' && lanes === 1;
}

function castTo<T extends { dtype: DType }>(float: DType | undefined, array: T): T {
  return float && isFloat(array.dtype) ? { ...array, dtype: float } : array;
}

function mapOf(arrays: unknown): ReadonlyMap<unknown, TensorLike> {
  const kind = Object.prototype.toString.call(arrays);
  if (kind === '[object Map]') return arrays as Map<string, TensorLike>;
  // Not a view, say, which has no entries and would make an empty file.
  const isPlain =
    kind === '[object Object]' &&
    Object.getPrototypeOf(Object.getPrototypeOf(arrays) ?? Object.prototype) === null;
  if (isPlain) return new Map(Object.entries(arrays as object));
  throw new StridedError(
    'ERR_ARGUMENT',
    `expected arrays by name, in an object or a Map, or an open file, got ${describe(arrays)}`,
  );
}

function namesOf(
  all: Iterable<unknown>,
  has: (name: string) => boolean,
  chosen: unknown,
): string[] {
  if (chosen !== undefined && !Array.isArray(chosen))
    throw new StridedError('ERR_ARGUMENT', `names must be a list, got ${describe(chosen)}`);
  const names = [...new Set(chosen ?? all)];
  if (names.length > MOST_TENSORS)
    throw new StridedError(
      'ERR_ARGUMENT',
      `${names.length} arrays are past the limit of ${MOST_TENSORS} in a file`,
    );
  for (const name of names) {
    if (typeof name !== 'string' || !name.isWellFormed())
      throw new StridedError(
        'ERR_ARGUMENT',
        `a name must be a well-formed string, got ${describe(name)}`,
      );
    if (!has(name))
      throw new StridedError(
        'ERR_ARGUMENT',
        `names has ${quoted(name)}, but no array has that name`,
      );
  }
  return names as string[];
}

function viewOf(name: string, array: TensorLike): StridedMemoryView {
  try {
    return StridedMemoryView.from(array);
  } catch (cause) {
    if (!(cause instanceof StridedError) || name === '') throw cause;
    throw new StridedError(cause.code, `array ${quoted(name)}: ${cause.message}`, { cause });
  }
}

function* holdingViews<T>(arrays: unknown, options: SaveOptions, use: Use<T>): Steps<T> {
  const [given, float] = [mapOf(arrays), floatOf(options.dtype)];
  const savables = new Map<string, Savable>();
  try {
    for (const name of namesOf(given.keys(), (each) => given.has(each), options.names))
      savables.set(name, castTo(float, savableOf(viewOf(name, given.get(name) as TensorLike))));
    return yield* use(savables);
  } finally {
    for (const { view } of savables.values()) view?.close();
  }
}

/** What a tensor of a file is saved as. No format that is written has quantised blocks. */
function savedAs(
  name: string,
  info: TensorInfo,
  float: DType | undefined,
): Omit<Savable, 'eachPiece'> {
  const { dtype, shape, storedAs, valueShape } = info;
  if (valueShape === undefined) return castTo(float, { shape, dtype: dtypeOf(dtype) });
  if (float) return { shape: valueShape, dtype: float };
  throw new StridedError(
    'ERR_DTYPE',
    `cannot save the ${storedAs} blocks of ${quoted(name)} as they are; give a dtype, such as float16, to save their values`,
  );
}

function savableIn(found: Found, name: string, float: DType | undefined): Savable {
  const saved = savedAs(name, found.stored.info, float);
  // So that one that cannot be decoded is refused before anything is written.
  found.stored.decoder?.();
  return { ...saved, eachPiece: (use) => eachPiece(found, use) };
}

/** Another copy's file gives its tensors only whole, and is not held open. */
function savableInOther(file: TensorFile, name: string, float: DType | undefined): Savable {
  const saved = savedAs(name, file.info(name), float);
  const options = { dtype: saved.dtype };
  return {
    ...saved,
    *eachPiece(use) {
      const array = yield* step(
        () => file.get(name, options),
        () => file.getAsync(name, options),
      );
      try {
        yield* holdingViews({ array }, {}, (held) => (held.get('array') as Savable).eachPiece(use));
      } finally {
        array.close();
      }
    },
  };
}

function holdingFile<T>(file: TensorFile, options: SaveOptions, use: Use<T>): Steps<T> {
  const [names, float] = [
    namesOf(file.names, (name) => file.has(name), options.names),
    floatOf(options.dtype),
  ];
  if (!(file instanceof OpenFile))
    return use(new Map(names.map((name) => [name, savableInOther(file, name, float)])));
  // The headers are read at once, so that the save keeps its place among those to its path.
  return OpenFile.holding(file, (find) =>
    use(new Map(names.map((name) => [name, savableIn(runNow(find(name)), name, float)]))),
  );
}

/** Holds the arrays, or their file, for as long as `use` runs, so that the caller may close its own. */
export function holding<T>(arrays: NamedArrays, options: SaveOptions, use: Use<T>): Steps<T> {
  return isTensorFile(arrays)
    ? holdingFile(arrays, options, use)
    : holdingViews(arrays, options, use);
}

/** The same for a call that takes one array, or a file that has one. */
export function holdingOne<T>(
  array: TensorLike | TensorFile,
  options: SaveOptions,
  use: (array: Savable) => Steps<T>,
): Steps<T> {
  return holding(isTensorFile(array) ? array : { '': array }, options, (arrays) => {
    if (arrays.size === 1) return use(arrays.values().next().value as Savable);
    throw new StridedError(
      'ERR_ARGUMENT',
      `a .npy file takes one array, got ${arrays.size}; choose one by its name, or save a .npz or safetensors file`,
    );
  });
}

/** The strings of an open file, which go with its tensors. An index's count of bytes would be stale. */
export function metadataOf(arrays: NamedArrays): Record<string, string> | undefined {
  const entries = isTensorFile(arrays)
    ? Object.entries(arrays.metadata).filter(([key]) => key !== 'total_size')
    : [];
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
