/** How one tensor gets into memory. */

import { type DType, type Steps, type StridedLayout, slice, step } from '@strided/layout/internal';
import { StridedMemoryView } from '@strided/memoryview';
import type { Decoder } from '../format.js';
import { isRemote, type OpenInput, reading } from '../input.js';
import { tallyFor, WATCHED_BYTES } from '../progress.js';
import { readItems } from './items.js';
import type { Found } from './model.js';
import { checkRows, type Request } from './request.js';
import { type Selection, selected } from './selection.js';
import { planOf } from './strides.js';

/** What comes from a server between two reports of progress. */
const WATCHED_REMOTE_BYTES = 2 ** 20;

/** An owner of a part of `array`, or of another view of it, which takes the place of `array`. */
function replaced(array: StridedMemoryView, viewOf: () => StridedMemoryView): StridedMemoryView {
  try {
    return viewOf();
  } finally {
    array.close();
  }
}

/** Elements that share their bytes are read-only, as those of any broadcast view are. */
function guarded(layout: StridedLayout): { readonly?: true } {
  return layout.isUnique ? {} : { readonly: true };
}

/** Views the items where they lie in memory, or copies them from there if they are cast or sent elsewhere. */
function* fromMemory(
  { source, place, items, isWhole }: Selection,
  stored: DType,
  { dtype = stored, memoryResource, stream, onProgress }: Request,
): Steps<StridedMemoryView> {
  // Touching a mapping of a file that was cut short would kill the process.
  source.check?.();
  if (isWhole && place.reader && !source.isMapped) {
    yield* reading(place.reader(source), function* (reader) {
      if (reader.finish) yield* reader.finish();
    });
  }
  const { shape, strides, volume, itemsize } = items;
  tallyFor(volume * itemsize, onProgress)?.(volume * itemsize);
  const byteOffset = (place.position as number) + (volume > 0 ? items.sliceOffsetInBytes : 0);
  const shaping = { dtype: stored, shape, strides, byteOffset, ...guarded(items) };
  const alias = StridedMemoryView.fromBuffer((source.memory as StridedMemoryView).buffer, shaping);
  if (dtype.equals(stored) && !memoryResource) return alias;
  try {
    const how = { dtype, order: items.strideOrder, memoryResource, stream };
    return yield* step(
      () => alias.copy(how),
      () => alias.copyAsync(how),
    );
  } finally {
    alias.close();
  }
}

function directBytesOf(source: OpenInput, { signal, onProgress }: Request): number {
  if (isRemote(source)) return WATCHED_REMOTE_BYTES;
  return signal || onProgress ? WATCHED_BYTES : Number.POSITIVE_INFINITY;
}

function* intoNewArray(
  selection: Selection,
  stored: DType,
  decoder: Decoder | undefined,
  request: Request,
): Steps<StridedMemoryView> {
  const { dtype = stored, memoryResource, stream, signal, onProgress } = request;
  const plan = selection.items.isContiguousC ? undefined : planOf(selection.items);
  const items = plan?.items ?? selection.items;
  const { shape } = selection.items;
  const valueShape = decoder && shape.with(-1, (shape.at(-1) as number) * decoder.values);
  const allocated = plan ? [items.volume] : (valueShape ?? shape);
  const array = StridedMemoryView.empty(allocated, dtype, { memoryResource, stream });
  try {
    const tally = tallyFor(items.volume * items.itemsize, onProgress);
    const directBytes = directBytesOf(selection.source, request);
    const filling = { dtype: stored, decoder, stream, signal, tally, directBytes };
    yield* readItems({ ...selection, items }, array.reshaped([array.size]), filling);
  } catch (error) {
    array.close();
    throw error;
  }
  if (plan === undefined) return array;
  const shaping = { dtype, shape, strides: plan.strides, ...guarded(selection.items) };
  return replaced(array, () => StridedMemoryView.fromBuffer(array.buffer, shaping));
}

/** Rows of values along the only axis, which blocks divide. */
function* loadWithinBlocks(
  found: Found,
  request: Request,
  decoder: Decoder,
): Steps<StridedMemoryView> {
  const size = decoder.values;
  const [start, stop] = request.rows as readonly number[];
  const blocks = [Math.floor(start / size), Math.ceil(stop / size)] as const;
  const array = yield* loadRows(found, { ...request, rows: blocks }, decoder);
  const first = start % size;
  return replaced(array, () => array.sliced(slice(first, first + stop - start)).retain());
}

function* loadRows(
  found: Found,
  request: Request,
  decoder: Decoder | undefined,
): Steps<StridedMemoryView> {
  const { stored } = found;
  const { rows, dtype = stored.info.dtype, memoryResource, signal } = request;
  const selection = yield* selected(found, rows, signal);
  const { source, place, items } = selection;
  const isAsStored = dtype.equals(stored.info.dtype) && !memoryResource;
  const isInMemory = source.memory !== undefined && place.position !== undefined;
  return yield* isInMemory && !decoder && (isAsStored || items.isContiguousAny)
    ? fromMemory(selection, stored.info.dtype, request)
    : intoNewArray(selection, stored.info.dtype, decoder, request);
}

/** {@link loadFound}, of the tensor that `finding` gives. */
export function* loadNamed(finding: Steps<Found>, request: Request): Steps<StridedMemoryView> {
  return yield* loadFound(yield* finding, request);
}

/** Reads a tensor, or some of its rows, while the caller keeps its file open. */
export function* loadFound(found: Found, request: Request): Steps<StridedMemoryView> {
  const { source, stored } = found;
  const { rows, dtype, signal } = request;
  const isAsStored = dtype === undefined || dtype.equals(stored.info.dtype);
  const decoder = isAsStored ? undefined : stored.decoder?.();
  if (rows) checkRows(rows, (decoder && stored.info.valueShape) ?? stored.info.shape);
  signal?.throwIfAborted();
  let array: StridedMemoryView | undefined;
  try {
    try {
      array = yield* rows && decoder && stored.info.shape.length === 1
        ? loadWithinBlocks(found, request, decoder)
        : loadRows(found, request, decoder);
      if (source.confirm) yield* source.confirm(signal);
      signal?.throwIfAborted();
      return array;
    } finally {
      source.check?.();
    }
  } catch (error) {
    array?.close();
    throw error;
  }
}
