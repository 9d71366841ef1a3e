/** Reads a tensor's items from their place in a file. */

import type { Steps, StridedLayout } from '@strided/layout/internal';
import type { StridedMemoryView } from '@strided/memoryview';
import { abortedBy, isRemote, type Reader, reading, skip } from '../input.js';
import { inLanes } from '../parallel.js';
import { Filler, type Filling, partOf, STAGED_BYTES } from './filler.js';
import type { Selection } from './selection.js';
import { boxesOf, spanOf } from './strides.js';

/** A remote tensor comes in up to this many ranges at once, of at least this size. */
const MOST_LANES = 4;
const BYTES_PER_LANE = 2 ** 23;

/** The widest gap between items that costs less to read than to go round. */
const GAP_ON_DISK = 2 ** 15;
const GAP_IN_A_REQUEST = 2 ** 18;

/** The boxes of items that have gaps, each with the part of `array` that it fills. */
function* partsOf(
  { source, items }: Selection,
  array: StridedMemoryView,
): Generator<[box: StridedLayout, part: StridedMemoryView]> {
  let at = 0;
  for (const box of boxesOf(
    items,
    STAGED_BYTES,
    isRemote(source) ? GAP_IN_A_REQUEST : GAP_ON_DISK,
  )) {
    yield [box, partOf(array, at, at + box.volume)];
    at += box.volume;
  }
}

/** Gives `use` a reader from the first of the items, and then checks the tensor if it was all read. */
export function* inOrder(
  { source, place, items, isWhole }: Selection,
  signal: AbortSignal | undefined,
  use: (reader: Reader) => Steps<void>,
): Steps<void> {
  const [input, start] = [abortedBy(source, signal), items.sliceOffsetInBytes];
  if (place.reader === undefined) {
    const position = (place.position as number) + start;
    return yield* reading(input.reader(position, position + spanOf(items)), use);
  }
  yield* reading(place.reader(input), function* (reader) {
    yield* skip(reader, start);
    yield* use(reader);
    if (isWhole && reader.finish) yield* reader.finish();
  });
}

function* readInOrder(
  selection: Selection,
  array: StridedMemoryView,
  filling: Filling,
): Steps<void> {
  const filler = new Filler(filling);
  yield* inOrder(selection, filling.signal, function* (reader) {
    if (selection.items.isContiguousC) return yield* filler.fill(reader, array);
    let end = selection.items.sliceOffsetInBytes;
    for (const [box, part] of partsOf(selection, array)) {
      yield* skip(reader, box.sliceOffsetInBytes - end);
      yield* filler.gather(reader, part, box);
      end = box.requiredSizeInBytes();
    }
  });
}

function readRanges(selection: Selection, array: StridedMemoryView, filling: Filling): Steps<void> {
  const { source, place, items } = selection;
  const { volume, itemsize } = items;
  const wanted = isRemote(source) ? Math.floor(spanOf(items) / BYTES_PER_LANE) : 1;
  const lanes = Math.max(Math.min(wanted, MOST_LANES), 1);
  const [first, values] = [
    (place.position as number) + items.sliceOffsetInBytes,
    array.size / volume,
  ];
  return inLanes(lanes, filling.signal, (lane, signal) => {
    const [start, end] = [lane, lane + 1].map((edge) => Math.floor((volume * edge) / lanes));
    const part = partOf(array, start * values, end * values);
    const range = source.reader(first + start * itemsize, first + end * itemsize, signal);
    return reading(range, (reader) => new Filler({ ...filling, signal }).fill(reader, part));
  });
}

function readBoxes(selection: Selection, array: StridedMemoryView, filling: Filling): Steps<void> {
  const { source, place } = selection;
  const parts = partsOf(selection, array);
  return inLanes(isRemote(source) ? MOST_LANES : 1, filling.signal, function* (_, signal) {
    const filler = new Filler({ ...filling, signal });
    for (const [box, part] of parts) {
      const start = (place.position as number) + box.sliceOffsetInBytes;
      const range = source.reader(start, start + spanOf(box), signal);
      yield* reading(range, (reader) => filler.gather(reader, part, box));
    }
  });
}

/** Fills a dense array with one axis. Where it can, it reads no bytes but those of the items. */
export function readItems(
  selection: Selection,
  array: StridedMemoryView,
  filling: Filling,
): Steps<void> {
  const { place, items, isWhole } = selection;
  const isInOrder = place.position === undefined || (isWhole && place.reader !== undefined);
  if (isInOrder || items.volume === 0) return readInOrder(selection, array, filling);
  return (items.isContiguousC ? readRanges : readBoxes)(selection, array, filling);
}
