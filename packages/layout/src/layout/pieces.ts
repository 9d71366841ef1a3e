import { byteStridesOf, extentsOf, trustedLayout } from './access.js';
import type { StridedLayout } from './strided-layout.js';

/**
 * Cuts a layout into boxes of at most `mostItems` elements, which follow each other in C order. The
 * cuts depend on the shape alone.
 */
export function* piecesOf(layout: StridedLayout, mostItems: number): Generator<StridedLayout> {
  const { volume, itemsize, sliceOffsetInBytes } = layout;
  if (volume <= Math.max(mostItems, 1)) {
    if (volume > 0) yield layout;
    return;
  }
  const [extent, ...inner] = extentsOf(layout);
  const strides = byteStridesOf(layout);
  const step = Math.floor(mostItems / (volume / extent));
  for (let at = 0; at < extent; at += Math.max(step, 1)) {
    const offset = sliceOffsetInBytes + at * strides[0];
    if (step === 0)
      yield* piecesOf(trustedLayout(inner, strides.slice(1), itemsize, offset), mostItems);
    else yield trustedLayout([Math.min(step, extent - at), ...inner], strides, itemsize, offset);
  }
}
