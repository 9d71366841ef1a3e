/** Finds the items that a read asks for. */

import { type Steps, StridedLayout, slice } from '@strided/layout/internal';
import type { Place, Stored } from '../format.js';
import { abortedBy, isRemote, keeping, type OpenInput } from '../input.js';
import { SMALL_READ } from '../remote/merge.js';
import type { Found } from './model.js';
import type { Request } from './request.js';

/** The most that is fetched in vain, so that a tensor and the header before it come in one request. */
const LONGEST_LEAD = 2 ** 12;

/** Some of a tensor's items, and where the tensor is. */
export interface Selection {
  source: OpenInput;
  place: Place;
  /** Its offsets count from the tensor's first byte. */
  items: StridedLayout;
  /** Whether they are all of it, and so can be held to a checksum. */
  isWhole: boolean;
}

/** How a tensor's items lie in its file. */
export function layoutOf({ info, layout }: Stored): StridedLayout {
  return layout ?? StridedLayout.dense(info.shape, info.dtype.itemsize);
}

/** `rows` have been checked. A small tensor comes with its header, in a request that its neighbours can share. */
export function* selected(
  { source, stored }: Found,
  rows?: Request['rows'],
  signal?: AbortSignal,
): Steps<Selection> {
  const [layout, { place }] = [layoutOf(stored), stored];
  const items = rows ? layout.sliced(slice(...rows)) : layout;
  const isWhole = items.volume === layout.volume;
  if (!('find' in place)) return { source, place, items, isWhole };
  const [input, length] = [abortedBy(source, signal), place.within + items.requiredSizeInBytes()];
  const isNear = length <= SMALL_READ && length - items.volume * items.itemsize <= LONGEST_LEAD;
  if (!isRemote(source) || !isNear)
    return { source, place: yield* place.find(input), items, isWhole };
  const kept = yield* keeping(input, place.from, length);
  return {
    source: { ...source, reader: kept.reader },
    place: yield* place.find(kept),
    items,
    isWhole,
  };
}
