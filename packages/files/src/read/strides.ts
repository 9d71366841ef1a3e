/** Decides which bytes to read for a tensor that lies in its file with any strides. */

import { StridedLayout, slice } from '@strided/layout/internal';

/** What to read, and how to view it. */
export interface Plan {
  /** The items to read. In C order, each lies after the one before. */
  items: StridedLayout;
  /** The tensor's strides over those items, once they are packed. */
  strides: number[];
}

/** The bytes from the first item of a layout to the end of its last. */
export function spanOf(layout: StridedLayout): number {
  return layout.requiredSizeInBytes() - layout.sliceOffsetInBytes;
}

/**
 * Gaps are closed, and the order of the axes is kept. An item is read once, so a broadcast axis stays
 * one, and windows that overlap keep their strides. No tensor then takes more memory than its file.
 */
export function planOf(layout: StridedLayout): Plan {
  const { shape, strides, itemsize, sliceOffset } = layout;
  const axes = layout.strideOrder.filter((axis) => shape[axis] > 1 && strides[axis] > 0);
  const packed = [...strides];
  let [span, volume, overlaps] = [1, 1, false];
  for (const axis of axes.toReversed()) {
    overlaps ||= strides[axis] < span;
    span += (shape[axis] - 1) * strides[axis];
    packed[axis] = volume;
    volume *= shape[axis];
  }
  if (overlaps)
    return { items: new StridedLayout([span], null, itemsize, sliceOffset), strides: [...strides] };
  const [extents, steps] = [shape, strides].map((list) => axes.map((axis) => list[axis]));
  return { items: new StridedLayout(extents, steps, itemsize, sliceOffset), strides: packed };
}

function widestGap(layout: StridedLayout): number {
  if (layout.ndim === 0) return 0;
  const inner = layout.sliced(0);
  return Math.max(layout.stridesInBytes[0] - spanOf(inner), widestGap(inner));
}

/** Cuts a plan's items into boxes, in order, that span about `mostBytes` at most and have no wider gap than `gap`. */
export function* boxesOf(
  items: StridedLayout,
  mostBytes: number,
  gap: number,
): Generator<StridedLayout> {
  if (items.ndim === 0) return yield items;
  const [extent, stride] = [items.shape[0], items.stridesInBytes[0]];
  const count = widestGap(items) > gap ? 0 : Math.floor(mostBytes / stride);
  for (let at = 0; at < extent; at += Math.max(count, 1)) {
    if (count === 0) yield* boxesOf(items.sliced(at), mostBytes, gap);
    else yield items.sliced(slice(at, at + count));
  }
}
