/** One tensor in a file, and how it gets into memory. */

import {
  checkedOptions,
  type DType,
  dtype as dtypeOf,
  newBytes,
  optionNames,
  piecesOf,
  type Steps,
  StridedLayout,
  step,
} from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import type { ByteSource } from './source.js';
import type { GetOptions, TensorInfo } from './types.js';

const GET_OPTIONS = /* @__PURE__ */ optionNames<GetOptions>({
  dtype: true,
  memoryResource: true,
  stream: true,
});

/** What is read at a time to be checked, cast or sent to a GPU. */
const STAGED_BYTES = 2 ** 21;

/** A tensor's bytes, from first to last. */
export interface Reader {
  /** Fills `target` with the next of them. */
  read(target: Uint8Array): Steps<void>;
  /** Checks whatever can be checked only at the end. */
  finish?(): Steps<void>;
  /** Frees what it holds, whether it has finished or not. */
  close?(): void;
}

/** A tensor whose header has been checked against its source. */
export interface Stored {
  readonly source: ByteSource;
  readonly info: TensorInfo;
  readonly order: 'C' | 'F';
  /** Where its bytes start; `undefined` if they are compressed. */
  readonly position: number | undefined;
  /** How to read them, if not as they lie. */
  reader?(source: ByteSource): Reader;
}

/** The bytes in a dense array, exactly, for any extents. */
export function sizeOf(shape: readonly number[], itemsize: number): bigint {
  return shape.reduce((size, extent) => size * BigInt(extent), BigInt(itemsize));
}

/** Reads on from `start`. */
export function readerFrom(source: ByteSource, start: number): Reader {
  let position = start;
  return {
    read(target) {
      position += target.length;
      return source.read(target, position - target.length);
    },
  };
}

function* readStaged(
  reader: Reader,
  array: StridedMemoryView,
  dtype: DType,
  { stream }: GetOptions,
): Steps<void> {
  const flat = StridedLayout.dense([array.size], array.itemsize);
  // As opaque items, records have their padding written too.
  const raw =
    dtype.fields !== null && dtype.equals(array.dtype) ? dtypeOf(dtype.typestr) : undefined;
  let bytes: Uint8Array | undefined;
  for (const layout of piecesOf(flat, STAGED_BYTES / dtype.itemsize)) {
    bytes = (bytes ?? newBytes(layout.volume * dtype.itemsize)).subarray(
      0,
      layout.volume * dtype.itemsize,
    );
    yield* reader.read(bytes);
    const to = array.view({ layout, dtype: raw });
    const from = StridedMemoryView.fromTypedArray(bytes, { dtype: raw ?? dtype });
    const options = { cast: true, stream };
    yield* step(
      () => to.copyFrom(from, options),
      () => to.copyFromAsync(from, options),
    );
  }
}

function* load(stored: Stored, source: ByteSource, options: GetOptions): Steps<StridedMemoryView> {
  const { info, order, position } = stored;
  const { memoryResource, stream } = options;
  const dtype = options.dtype === undefined ? info.dtype : dtypeOf(options.dtype);
  const isAsStored = dtype.equals(info.dtype);
  if (source.memory !== undefined && position !== undefined) {
    // Touching a mapping of a file that was cut short would kill the process.
    source.check?.();
    const finish = source.isMapped ? undefined : stored.reader?.(source).finish;
    if (finish) yield* finish();
    const { strides } = StridedLayout.dense(info.shape, info.dtype.itemsize, order);
    const shaping = { dtype: info.dtype, shape: info.shape, strides, byteOffset: position };
    const alias = StridedMemoryView.fromBuffer(source.memory.buffer, shaping);
    if (isAsStored && !memoryResource) return alias;
    try {
      const how = { dtype, order, memoryResource, stream };
      return yield* step(
        () => alias.copy(how),
        () => alias.copyAsync(how),
      );
    } finally {
      alias.close();
    }
  }
  const array = StridedMemoryView.empty(info.shape, dtype, { order, memoryResource, stream });
  let reader: Reader | undefined;
  try {
    const isPlain = isAsStored && stored.reader === undefined;
    if (isPlain && source.readInto && (yield* source.readInto(array, position as number)))
      return array;
    reader = stored.reader?.(source) ?? readerFrom(source, position as number);
    yield* readStaged(reader, array, info.dtype, options);
    if (reader.finish) yield* reader.finish();
    return array;
  } catch (error) {
    array.close();
    throw error;
  } finally {
    reader?.close?.();
  }
}

/** Reads the tensor that `find` gives. It holds the source for itself from its start. */
export function* loadStored(
  find: () => Stored,
  options: GetOptions | undefined,
): Steps<StridedMemoryView> {
  const { dtype, memoryResource, stream } = checkedOptions(options, GET_OPTIONS);
  const stored = find();
  const source = stored.source.retain();
  let array: StridedMemoryView | undefined;
  try {
    try {
      array = yield* load(stored, source, { dtype, memoryResource, stream });
      return array;
    } finally {
      source.check?.();
    }
  } catch (error) {
    array?.close();
    throw error;
  } finally {
    source.close();
  }
}
